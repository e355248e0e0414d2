@import dev.coppice.webui.view.FormPage
@param FormPage page
<details open="${page.isLoop()}">
  <summary>Improve a metric</summary>
  <p class="quiet">Runs round after round of experiments, and keeps only what is better. The time budget is for each.</p>
  <div class="pair">
    @template.part.field(page = page, name = "metric", label = "Metric", example = "sh bench/run.sh", hint = "The last number that this command prints.")
    <div class="field">
      <label for="direction">Better is</label>
      <select id="direction" name="direction">
        <option value="minimize">lower</option>
        <option value="maximize" selected="${page.value("direction").equals("maximize")}">higher</option>
      </select>
    </div>
    @template.part.field(page = page, name = "protect", label = "Protected paths", example = "bench tests/**", hint = "An attempt that changes one is rejected.")
    @template.part.field(page = page, name = "rounds", label = "Rounds", example = "20", hint = "At most.")
    @template.part.field(page = page, name = "total", label = "Total time", example = "8h", hint = "For the whole loop.")
    @template.part.field(page = page, name = "target", label = "Target", hint = "Stops at this value.")
    @template.part.field(page = page, name = "patience", label = "Patience", example = "5", hint = "Stops after this many rounds without a gain.")
    @template.part.field(page = page, name = "minGain", label = "Minimum gain", example = "1%", hint = "A smaller one is rolled back.")
    @template.part.field(page = page, name = "samples", label = "Samples", example = "1", hint = "The median counts.")
  </div>
</details>
