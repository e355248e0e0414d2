@import dev.coppice.webui.view.TaskFormPage
@param TaskFormPage page
@param TaskFormPage.Field field
@if(field.checkbox())
  <label class="option"><input type="checkbox" name="${field.name()}" value="true" checked="${page.hasAny(field.name())}"> ${field.label()}</label>
@elseif(field.choices().isEmpty())
  @template.part.field(page = page, name = field.name(), label = field.label(), example = field.example(), hint = field.hint())
@else
  <div class="field">
    <label for="${field.name()}">${field.label()}</label>
    <select id="${field.name()}" name="${field.name()}" aria-describedby="${field.name()}-hint">
      <option value="">As configured</option>
      @for(String choice : field.choices())
        <option value="${choice}" selected="${page.value(field.name()).equals(choice)}">${choice}</option>
      @endfor
    </select>
    <small id="${field.name()}-hint">${field.hint()}</small>
  </div>
@endif
