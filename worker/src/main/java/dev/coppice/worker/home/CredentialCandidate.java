package dev.coppice.worker.home;

/**
 * A key and its value in some file.
 *
 * @param parent the section or object that it stands in, or nothing
 * @param quoted whether the value is a string literal, as against what may be code
 */
record CredentialCandidate(String parent, String key, String value, boolean quoted) {
    @Override
    public String toString() {
        return "CredentialCandidate[" + key + "]";
    }
}
