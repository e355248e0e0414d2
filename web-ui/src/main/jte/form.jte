@import dev.coppice.webui.view.FormPage
@import java.util.List
@param FormPage page
@template.part.layout(title = "New task", content = @`
  <form class="new-task stack" method="post" action="/tasks">
    <h1>New task</h1>
    @if(page.error() != null)
      <p class="notice bad" role="alert" tabindex="-1" autofocus>${page.error()}</p>
    @endif
    <div class="sheet panel">
      <div class="field">
        <label for="prompt">Prompt</label>
        <%-- Browsers drop one newline after the tag, so give them one that is not the user's. --%>
        <textarea id="prompt" name="prompt" rows="7" required autofocus="${page.error() == null}" placeholder="What should change, and how will you know that it works?">${"\n" + page.value("prompt")}</textarea>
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
          @for(String agent : page.agents())
            <label><input type="checkbox" name="agent" value="${agent}" checked="${page.values("agent").contains(agent)}"> ${agent}</label>
          @endfor
        </div>
        <small>Pick several to race them, or none for the default. <code>shell</code> runs the prompt as a bash script.</small>
      </fieldset>
      <div class="pair">
        @template.part.field(page = page, name = "check", label = "Check", example = "make test", hint = "Must pass for an attempt to count as done.")
        @template.part.field(page = page, name = "budget", label = "Time budget", example = "30m", hint = "The work so far is kept when it runs out.")
      </div>
      <details open="${page.hasAny("title", "base", "attempts", "setup", "profile", "network", "allow")}">
        <summary>More options</summary>
        <div class="pair">
          @template.part.field(page = page, name = "title", label = "Title", hint = "Taken from the prompt if empty.")
          @template.part.field(page = page, name = "base", label = "Base", example = "HEAD", hint = "The branch or commit to start from.")
          @template.part.field(page = page, name = "attempts", label = "Attempts", example = "1", hint = "For each agent.")
          @template.part.field(page = page, name = "setup", label = "Setup", example = "npm ci", hint = "Runs in the sandbox before the agent.")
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
        </div>
      </details>
    </div>
    <div class="spread"><button class="button primary">Add task</button> <span class="quiet keys"><kbd>Ctrl</kbd> <kbd>Enter</kbd> adds it too</span></div>
  </form>
`)
