package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.install.SupervisorPipe;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.notify.ServerFailureNotifier;
import dev.coppice.worker.threads.VertxFactory;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What runs in a server's place once its supervisor has given up. */
final class CrashLoopNotifier {
    private static final Logger LOG = LoggerFactory.getLogger(CrashLoopNotifier.class);

    private CrashLoopNotifier() {}

    static boolean send(CoppiceFolders folders, Map<String, String> environment, SupervisorPipe supervisor) {
        String text = "The server has crashed " + supervisor.gaveUp().orElseThrow()
                + ", and is not started again. The queue stands, and no work is lost. See " + folders.serverLog()
                + ", then run `coppice list` to go on.";
        LOG.error(text);
        ConfigLoader settings = Server.settings(folders, supervisor);
        try {
            ServerFailureNotifier.send(
                    VertxFactory.create(2),
                    settings.current(),
                    new UserEnvironment(settings, environment, supervisor, names -> {}).withoutAgentKeys(),
                    text);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return true;
    }
}
