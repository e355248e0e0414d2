@import dev.coppice.webui.view.AttemptView
@param AttemptView.Note note
<ul class="items">
  @for(String item : note.items())
    <li>${item}</li>
  @endfor
</ul>
