package dev.coppice.worker.egress;

import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Tokens;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Keeps what a listener is told. */
final class RecordingListener implements EgressEventListener {

    record Use(Tokens tokens, Double cost) {}

    final List<String> reached = new CopyOnWriteArrayList<>();
    final List<String> refused = new CopyOnWriteArrayList<>();
    final List<String> refusedRoutes = new CopyOnWriteArrayList<>();
    final List<String> unpriced = new CopyOnWriteArrayList<>();
    final List<RequestedModelAndTools> calls = new CopyOnWriteArrayList<>();
    final List<ModelFault> faults = new CopyOnWriteArrayList<>();
    volatile boolean endsRetries;
    volatile boolean estimated;
    final List<Use> uses = new CopyOnWriteArrayList<>();
    final AtomicInteger traffic = new AtomicInteger();
    final AtomicInteger answers = new AtomicInteger();

    Tokens tokens() {
        return uses.stream().map(Use::tokens).reduce(new Tokens(0, 0), Tokens::plus);
    }

    double cost() {
        return uses.stream().mapToDouble(Use::cost).sum();
    }

    @Override
    public void hostReached(String host) {
        reached.add(host);
    }

    @Override
    public void hostRefused(String host) {
        refused.add(host);
    }

    @Override
    public void routeRefused(String route) {
        refusedRoutes.add(route);
    }

    @Override
    public void modelTraffic() {
        traffic.incrementAndGet();
    }

    @Override
    public void modelAnswered(RequestedModelAndTools call) {
        calls.add(call);
        answers.incrementAndGet();
    }

    @Override
    public boolean modelFailed(RequestedModelAndTools call, ModelFault fault) {
        calls.add(call);
        faults.add(fault);
        return endsRetries;
    }

    @Override
    public void used(ModelUsage added) {
        estimated |= added.estimated();
        uses.add(new Use(added.tokens(), added.costUsd()));
    }

    @Override
    public void priceUnknown(String model) {
        unpriced.add(model);
    }

    List<String> faults() {
        return faults.stream()
                .map(fault -> fault.kind() + " " + fault.message())
                .toList();
    }
}
