@import dev.coppice.webui.view.TaskFormPage
@param TaskFormPage page
@param String name
@param String label
@param String hint
@param String example = null
@param boolean required = false
<div class="field">
  <label for="${name}">${label}</label>
  <%-- An input would drop the line breaks of a stored command. --%>
  @if(page.value(name).contains("\n"))
    <textarea id="${name}" name="${name}" rows="4" placeholder="${example}" required="${required}" aria-describedby="${name}-hint" autocapitalize="off" spellcheck="false">${"\n" + page.value(name)}</textarea>
  @else
    <input id="${name}" name="${name}" value="${page.value(name)}" placeholder="${example}" required="${required}" aria-describedby="${name}-hint" autocapitalize="off" spellcheck="false">
  @endif
  <small id="${name}-hint">${hint}</small>
</div>
