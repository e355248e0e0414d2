@import dev.coppice.webui.view.TaskFormPage
@param TaskFormPage page
!{String noun = page.scheduled() ? "schedule" : "task"; String title = (page.editing() == null ? "New " : "Edit ") + noun;}
@template.part.layout(title = title, content = @`
  <form class="new-task stack" method="post" action="${page.action()}">
    <h1>${title}</h1>
    <input type="hidden" name="once" value="${page.value("once")}">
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
        <textarea id="prompt" name="prompt" rows="6" required="${!page.hasAny("template", "issue")}" autofocus="${page.error() == null && !page.scheduled()}" placeholder="What should change, and how will you know that it works?">${"\n" + page.value("prompt")}</textarea>
      </div>
      <div class="field">
        <label for="template">${page.label("template")}</label>
        <select id="template" name="template">
          <option value="">None</option>
          @for(TaskFormPage.Template template : page.templates())
            <option value="${template.name()}" selected="${page.value("template").equals(template.name())}">${template.name()}</option>
          @endfor
        </select>
        @for(TaskFormPage.Template template : page.templates())
          !{boolean other = !page.value("template").equals(template.name());}
          <fieldset class="blanks" data-template="${template.name()}" hidden="${other}" disabled="${other}" aria-label="${page.label("parameters")}">
            <p>${template.description()} <span class="quiet">A prompt is optional, and is added to the template's.</span></p>
            @for(TaskFormPage.Parameter parameter : template.parameters())
              @template.part.field(page = page, name = template.field(parameter), label = parameter.name(), example = parameter.defaultValue(), required = parameter.defaultValue() == null, hint = parameter.description())
            @endfor
          </fieldset>
        @endfor
      </div>
      <div class="field">
        <label for="repo">${page.label("repo")}</label>
        <input id="repo" name="repo" value="${page.value("repo")}" list="repos" required aria-describedby="repo-hint" autocapitalize="off" spellcheck="false">
        <small id="repo-hint">A path on the machine where Coppice runs, starting with / or ~.</small>
        <datalist id="repos">
          @for(String repo : page.recentRepos())
            <option value="${repo}"></option>
          @endfor
        </datalist>
      </div>
      <fieldset class="field">
        <legend>${page.label("agents")}</legend>
        <div class="choices">
          @for(TaskFormPage.Agent agent : page.agents())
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
        @template.part.field(page = page, name = "check", label = page.label("check"), example = "make test", hint = "Must pass for an attempt to count as done.")
        @template.part.field(page = page, name = "budget", label = page.label("budget"), hint = "The work so far is kept when it runs out.")
      </div>
      <label class="option"><input type="checkbox" name="plan" value="true" checked="${page.hasAny("plan")}"> <span>${page.label("plan")} <span class="quiet">· nothing changes until you approve the plan</span></span></label>
      @template.part.loopFields(page = page)
      <details open="${page.hasAny(page.options())}">
        <summary>More options</summary>
        <div class="pair">
          @for(TaskFormPage.Field field : page.options())
            @template.part.optionField(page = page, field = field)
          @endfor
        </div>
      </details>
    </div>
    <div class="spread"><button class="button primary">${page.editing() == null ? "Add" : "Save"} ${noun}</button> <span class="quiet keys"><kbd>Ctrl</kbd> <kbd>Enter</kbd> does it too</span></div>
  </form>
`)
