@import gg.jte.Content
@param String verb
@param String title
@param String confirm
@param String style = "primary"
@param Content content
<dialog class="sheet ask" id="${verb}-dialog" aria-labelledby="${verb}-title">
  <form method="dialog" data-verb="${verb}">
    <h2 id="${verb}-title">${title} <span data-show="attempt"></span> <span class="quiet" data-show="agent"></span></h2>
    ${content}
    <p class="notice bad" role="alert" hidden></p>
    <div class="actions">
      <button class="button" type="button" data-close>Cancel</button>
      <button class="button ${style}" type="submit">${confirm}</button>
    </div>
  </form>
</dialog>
