@param String url
@param String label
@param String question = null
<button class="button" id="do-${url}" hx-post="${url}" hx-swap="none" hx-sync="this:drop" hx-confirm="${question}" data-background>${label}</button>
