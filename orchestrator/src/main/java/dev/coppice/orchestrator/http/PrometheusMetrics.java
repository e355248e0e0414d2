package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.api.FleetJson;
import dev.coppice.orchestrator.api.QueueJson;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.install.Version;
import dev.coppice.orchestrator.notify.Notifier;
import dev.coppice.orchestrator.scheduler.QueueControls;
import dev.coppice.orchestrator.scheduler.QueueHealthAndMetrics;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The server's figures in Prometheus's text format, version 0.0.4. All are read when they are asked for. */
public record PrometheusMetrics(
        QueueControls controls,
        QueueHealthAndMetrics monitor,
        ConfigLoader settings,
        Notifier notifier,
        Supplier<FleetJson> fleet) {
    static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    /** Blocks. */
    String read() {
        QueueJson queue = controls.queue();
        Runtime java = Runtime.getRuntime();
        Map<String, Integer> attempts = new LinkedHashMap<>();
        monitor.attempts().forEach((state, count) -> attempts.put(state.label(), count));
        Map<String, Long> workers = fleet.get().workers().stream()
                .collect(Collectors.groupingBy(worker -> worker.state().label(), TreeMap::new, Collectors.counting()));
        Lines metrics = new Lines(new StringBuilder());
        metrics.gauges("build_info", "The server's version.", "version", Map.of(Version.current(), 1));
        metrics.gauges("attempts", "Attempts in each state.", "state", attempts);
        metrics.gauge(
                "slots",
                "Attempts that may run at once here.",
                settings.current().parallel());
        metrics.gauge("queue_paused", "1 while the queue is paused.", queue.paused() ? 1 : 0);
        metrics.gauge("spent_today_usd", "What models have cost today.", queue.spentTodayUsd());
        metrics.single("spent_usd_total", "counter", "What all ended turns have cost.", monitor.spentEver());
        metrics.gauge("disk_used_bytes", "What ended attempts and ready worktrees hold.", queue.diskBytes());
        metrics.gauge("disk_free_bytes", "Free space on the data folder's disk.", queue.freeBytes());
        metrics.gauge("warm_trees", "Worktrees that are ready for an attempt.", queue.warmTrees());
        metrics.gauges("workers", "Workers in each state.", "state", workers);
        metrics.gauge(
                "notification_failures",
                "Messages that a channel has not taken.",
                notifier.failures().size());
        metrics.gauge("heap_used_bytes", "The server's Java heap in use.", java.totalMemory() - java.freeMemory());
        return metrics.text.toString();
    }

    private record Lines(StringBuilder text) {
        private void gauge(String name, String help, Number value) {
            single(name, "gauge", help, value);
        }

        private void single(String name, String type, String help, Number value) {
            describe(name, type, help);
            text.append("coppice_%s %s\n".formatted(name, value));
        }

        /** The labels' values are Coppice's own words, so none needs an escape. */
        private void gauges(String name, String help, String label, Map<String, ? extends Number> values) {
            describe(name, "gauge", help);
            values.forEach(
                    (key, value) -> text.append("coppice_%s{%s=\"%s\"} %s\n".formatted(name, label, key, value)));
        }

        private void describe(String name, String type, String help) {
            text.append("# HELP coppice_%1$s %2$s\n# TYPE coppice_%1$s %3$s\n".formatted(name, help, type));
        }
    }
}
