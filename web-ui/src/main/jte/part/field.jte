@import dev.coppice.webui.view.FormPage
@param FormPage page
@param String name
@param String label
@param String hint
@param String example = null
@param boolean required = false
<div class="field">
  <label for="${name}">${label}</label>
  <input id="${name}" name="${name}" value="${page.value(name)}" placeholder="${example}" required="${required}" aria-describedby="${name}-hint" autocapitalize="off" spellcheck="false">
  <small id="${name}-hint">${hint}</small>
</div>
