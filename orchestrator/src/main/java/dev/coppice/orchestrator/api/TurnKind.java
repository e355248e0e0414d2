package dev.coppice.orchestrator.api;

/** Why an attempt has a turn. */
public enum TurnKind implements LowerCaseEnum {
    TASK,
    REPLY,
    APPROVAL,
    /** The user works on the agent's own screen. */
    ATTACH,
    /** The result could not land, and is to take in its target. */
    MERGE,
    /** The check failed, or a reviewer found a serious fault. */
    REPAIR,
    /** A usage limit or an outage cut the last turn short. */
    RESUME;

    /** Each of these has a time budget, a cost limit and repairs of its own. */
    public boolean byUser() {
        return this != REPAIR && this != RESUME;
    }

    @Override
    public String toString() {
        return label();
    }
}
