package dev.heddle.queuefile.hadoop;

import dev.heddle.scheduler.config.AccessList;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.site.HadoopSetting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue's two access lists. In YARN a list adds to those above it, an administrator may also submit, and the root
 * names everyone unless it says otherwise.
 *
 * @param allSubmit whether everyone may submit here, through these lists or those above
 * @param allAdminister the same for administering
 */
record QueueAccess(@Nullable AccessList submit, @Nullable AccessList admin, boolean allSubmit, boolean allAdminister) {
    static final AccessList EVERYONE = new AccessList(List.of("*"));

    static QueueAccess ofRoot(
            @Nullable HadoopSetting submit, @Nullable HadoopSetting admin, TranslationWarnings warnings) {
        return new QueueAccess(null, null, false, false)
                .below(
                        submit != null ? submit : new HadoopSetting("root", "*", 1),
                        admin != null ? admin : new HadoopSetting("root", "*", 1),
                        warnings);
    }

    QueueAccess below(@Nullable HadoopSetting submit, @Nullable HadoopSetting admin, TranslationWarnings warnings) {
        AccessList submitters = submit == null ? null : parse(submit, warnings);
        AccessList admins = admin == null ? null : parse(admin, warnings);
        boolean openToAdmins = allAdminister || EVERYONE.equals(admins);
        if (submit != null && !EVERYONE.equals(submitters) && !allSubmit && openToAdmins) {
            warnings.add(
                    submit,
                    "keeps nobody out, as in YARN: administrators may submit, and everyone administers this queue;"
                            + " narrow the lists of administrators from root down, as root's is * unless it is set");
        }
        return new QueueAccess(submitters, admins, allSubmit || EVERYONE.equals(submitters), openToAdmins);
    }

    void applyTo(QueueSettings.Builder queue) {
        queue.submit = submit;
        queue.admin = admin;
    }

    private static AccessList parse(HadoopSetting setting, TranslationWarnings warnings) {
        String[] parts = setting.raw().split(" ", 2);
        if (parts.length == 2
                && parts[0].endsWith(",")
                && !parts[1].strip().equals("*")
                && !setting.part(parts[1]).items().isEmpty()) {
            warnings.add(setting, "has a space after a comma, so the names after it are groups, as in YARN");
        }
        return AccessList.ofHadoop(
                setting.raw(),
                name -> warnings.add(
                        setting,
                        "has " + HadoopSetting.quote(name)
                                + " as a name, which matches nobody; write user,user group,group"));
    }
}
