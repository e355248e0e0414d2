@import dev.coppice.webui.view.TaskFormPage
@param TaskFormPage page
<details open="${page.isLoop()}">
  <summary>Improve a metric</summary>
  <p class="quiet">Runs round after round of experiments, and keeps only what is better. The time budget is for each.</p>
  <div class="pair">
    <div class="field">
      <label for="direction">Better is</label>
      <select id="direction" name="direction">
        <option value="minimize">lower</option>
        <option value="maximize" selected="${page.value("direction").equals("maximize")}">higher</option>
      </select>
    </div>
    @for(TaskFormPage.Field field : page.loopOptions())
      @template.part.optionField(page = page, field = field)
    @endfor
  </div>
</details>
