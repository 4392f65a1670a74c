package dev.heddle.server.yarnsite;

import dev.heddle.site.HadoopSetting;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One row of {@link SiteRules}.
 *
 * @param yarnDefault a property with YARN's default, which is judged if the site does not set it
 */
record SiteRule(
        Pattern names,
        Function<SiteProperty, SiteFinding> judge,
        @Nullable HadoopSetting yarnDefault) {
    static final String NOT_TRUE = "(?!true$).*";

    /** In {@code names}, {@code *} is any text, {@code (a|b)} a choice, and {@code RM.} the ResourceManager's prefix. */
    static SiteRule rule(String names, Function<SiteProperty, SiteFinding> judge) {
        return new SiteRule(
                Pattern.compile(full(names).replace(".", "\\.").replace("*", ".*"), Pattern.DOTALL), judge, null);
    }

    /** For one name, whose default in YARN differs from Heddle's. */
    static SiteRule withDefault(String name, String value, Function<SiteProperty, SiteFinding> judge) {
        return new SiteRule(rule(name, judge).names, judge, new HadoopSetting(full(name), value, "YARN's default", 0));
    }

    static SiteRule honoured(String names, String how) {
        return rule(names, property -> property.honoured(how));
    }

    static SiteRule noEffect(String names, String why) {
        return rule(names, property -> property.noEffect(why));
    }

    /** For a feature that Heddle lacks, and that is off if the value matches the regular expression {@code off}. */
    static SiteRule blocksUnless(String names, String off, String whyAndRemedy) {
        return rule(
                names,
                property ->
                        property.is(off) ? property.honoured("the same holds here") : property.blocks(whyAndRemedy));
    }

    private static String full(String names) {
        return names.replace("RM.", "yarn.resourcemanager.");
    }
}
