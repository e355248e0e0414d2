@import dev.coppice.webui.view.FleetView
@param FleetView fleet
@if(!fleet.workers().isEmpty())
  <dl class="facts" id="workers">
    @for(FleetView.Worker worker : fleet.workers())
      <div>
        <dt>${worker.name()}@if(!worker.labels().isEmpty()) · ${worker.labels()}@endif</dt>
        <dd>@template.part.state(state = worker.state()) <span class="quiet">${worker.running()} of ${worker.slots()} busy</span></dd>
      </div>
    @endfor
  </dl>
@endif
@for(String trouble : fleet.troubles())
  <p class="notice warn">@template.part.sentence(text = trouble)</p>
@endfor
