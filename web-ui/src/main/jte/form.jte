@import dev.coppice.webui.view.FormPage
@import java.util.List
@param FormPage page
!{String noun = page.scheduled() ? "schedule" : "task";}
@template.part.layout(title = "New " + noun, content = @`
  <form class="new-task stack" method="post" action="/${noun}s">
    <h1>New ${noun}</h1>
    @if(page.error() != null)
      <p class="notice bad" role="alert" tabindex="-1" autofocus>@template.part.sentence(text = page.error())</p>
    @endif
    @if(page.scheduled())
      <div class="sheet panel pair">
        @template.part.field(page = page, name = "cron", label = "When", example = "0 2 * * 1-5", required = true, hint = "As in cron: minute, hour, day, month, weekday.")
        @template.part.field(page = page, name = "zone", label = "Time zone", example = "Europe/Berlin", hint = "The server's own if empty.")
      </div>
    @endif
    <div class="sheet panel">
      <div class="field">
        <label for="prompt">Prompt</label>
        <%-- Browsers drop one newline after the tag, so give them one that is not the user's. --%>
        <textarea id="prompt" name="prompt" rows="6" required="${!page.hasAny("template")}" autofocus="${page.error() == null && !page.scheduled()}" placeholder="What should change, and how will you know that it works?">${"\n" + page.value("prompt")}</textarea>
      </div>
      <div class="field">
        <label for="template">Template</label>
        <select id="template" name="template">
          <option value="">None</option>
          @for(FormPage.Template template : page.templates())
            <option value="${template.name()}" selected="${page.value("template").equals(template.name())}">${template.name()}</option>
          @endfor
        </select>
        @for(FormPage.Template template : page.templates())
          !{boolean other = !page.value("template").equals(template.name());}
          <fieldset class="blanks" data-template="${template.name()}" hidden="${other}" disabled="${other}" aria-label="Parameters">
            <p>${template.description()} <span class="quiet">A prompt is optional, and is added to the template's.</span></p>
            @for(FormPage.Parameter blank : template.parameters())
              @template.part.field(page = page, name = template.field(blank), label = blank.name(), example = blank.defaultValue(), required = blank.defaultValue() == null, hint = blank.description())
            @endfor
          </fieldset>
        @endfor
      </div>
      <div class="field">
        <label for="repo">Repository</label>
        <input id="repo" name="repo" value="${page.value("repo")}" list="repos" required aria-describedby="repo-hint" autocapitalize="off" spellcheck="false">
        <small id="repo-hint">An absolute path on the machine where Coppice runs.</small>
        <datalist id="repos">
          @for(String repo : page.recentRepos())
            <option value="${repo}"></option>
          @endfor
        </datalist>
      </div>
      <fieldset class="field">
        <legend>Agents</legend>
        <div class="choices">
          @for(FormPage.Agent agent : page.agents())
            <div class="choice">
              <label><input type="checkbox" name="agent" value="${agent.name()}" checked="${page.values("agent").contains(agent.name())}"> ${agent.name()}</label>
              @if(agent.takesModel())
                <input name="${agent.modelField()}" value="${page.value(agent.modelField())}" placeholder="default model" aria-label="Models of ${agent.name()}" autocapitalize="off" spellcheck="false">
              @endif
            </div>
          @endfor
        </div>
        <small>Pick several agents, or list several models, to race them. Pick none for the default. <code>shell</code> runs the prompt as a bash script.</small>
      </fieldset>
      <div class="pair">
        @template.part.field(page = page, name = "check", label = "Check", example = "make test", hint = "Must pass for an attempt to count as done.")
        @template.part.field(page = page, name = "budget", label = "Time budget", example = "30m", hint = "The work so far is kept when it runs out.")
      </div>
      <label class="option"><input type="checkbox" name="plan" value="true" checked="${page.hasAny("plan")}"> <span>Plan first <span class="quiet">· nothing changes until you approve the plan</span></span></label>
      @template.part.loopFields(page = page)
      <details open="${page.hasAny("title", "dirty", "on", "base", "attempts", "repair", "stall", "maxCost", "priority", "after", "pr", "setup", "profile", "network", "allow")}">
        <summary>More options</summary>
        <div class="pair">
          @template.part.field(page = page, name = "title", label = "Title", hint = "Taken from the prompt if empty.")
          @template.part.field(page = page, name = "base", label = "Base", example = "HEAD", hint = "The branch or commit to start from.")
          @template.part.field(page = page, name = "attempts", label = "Attempts", example = "1", hint = "For each agent.")
          @template.part.field(page = page, name = "repair", label = "Repairs", example = "0", hint = "How often a failed check goes back to the agent.")
          @template.part.field(page = page, name = "maxCost", label = "Cost limit", example = "2.50", hint = "In US dollars, for each attempt.")
          @template.part.field(page = page, name = "stall", label = "Stall limit", example = "10m", hint = "Ends an agent that is silent for this long.")
          @template.part.field(page = page, name = "priority", label = "Priority", example = "0", hint = "Higher runs first.")
          @template.part.field(page = page, name = "after", label = "After", example = "12", hint = "Waits for that task, and starts from its result.")
          @template.part.field(page = page, name = "setup", label = "Setup", example = "npm ci", hint = "Runs in the sandbox before the agent.")
          @template.part.field(page = page, name = "on", label = "Workers", hint = "A label. If empty, it runs on this machine.")
          @template.part.field(page = page, name = "profile", label = "Profile", hint = "A sandbox profile's name.")
          <div class="field">
            <label for="network">Network</label>
            <select id="network" name="network" aria-describedby="network-hint">
              <option value="">As configured</option>
              @for(String mode : List.of("none", "allowlist", "public", "host"))
                <option value="${mode}" selected="${page.value("network").equals(mode)}">${mode}</option>
              @endfor
            </select>
            <small id="network-hint"><code>host</code> reaches this machine's local services too.</small>
          </div>
          @template.part.field(page = page, name = "allow", label = "Allowed hosts", example = "example.org db.test:5432", hint = "Separated by spaces or commas.")
          <label class="option"><input type="checkbox" name="dirty" value="true" checked="${page.hasAny("dirty")}"> Start from my uncommitted work</label>
          <label class="option"><input type="checkbox" name="pr" value="true" checked="${page.hasAny("pr")}"> Open a pull request for the best result</label>
        </div>
      </details>
    </div>
    <div class="spread"><button class="button primary">Add ${noun}</button> <span class="quiet keys"><kbd>Ctrl</kbd> <kbd>Enter</kbd> adds it too</span></div>
  </form>
`)
