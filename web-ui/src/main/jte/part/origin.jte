@import dev.coppice.webui.view.TaskView
@param TaskView task
<p class="origin">
  <span title="${task.repo()}">${task.repoName()}</span>
  <span>${task.baseBranch() == null ? task.shortBase() : task.baseBranch()}</span>
  <time datetime="${task.createdAt().toString()}">${task.createdAt().toString()}</time>
  @if(task.sharesHostNetwork())
    <strong class="flag warn" title="The agent can reach everything that this machine can, local services too.">host network</strong>
  @endif
</p>
