@param String url
@param String verb
@param String label
<form method="post" action="${url}/${verb}"><button class="button" id="${verb}-${url}">${label}</button></form>
