package dev.heddle.api;

/**
 * Where a user stands in a leaf in which users take turns. Shares are fractions of the cluster, measured as the leaf's
 * policy measures them.
 *
 * @param apps the user's live applications in the leaf
 * @param share of what the user holds now
 * @param pastShare of the moving average of what the user has held
 * @param standing the share of both together, divided by the weight; the user with the lowest goes first
 */
public record UserStanding(
        String queue,
        String user,
        double weight,
        int apps,
        Resources used,
        double share,
        double pastShare,
        double standing) {
    /** Its place in the list of all standings. */
    @Internal
    public String cursor() {
        return queue + ".." + user;
    }
}
