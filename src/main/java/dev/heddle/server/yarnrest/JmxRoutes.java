package dev.heddle.server.yarnrest;

import dev.heddle.api.ProblemException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.stream.Stream;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Hadoop's {@code /jmx}. It is indented as Hadoop's is, since scripts search it line by line. */
@Controller
record JmxRoutes(YarnBackend backend) {

    @GetMapping("/jmx")
    void jmx(
            @RequestParam(defaultValue = "*:*") String qry,
            @RequestParam(required = false) @Nullable String get,
            HttpServletResponse response)
            throws IOException {
        String[] asked = get == null ? new String[] {qry} : get.split("::", -1);
        if (get != null && asked.length != 2) {
            throw ProblemException.invalid("get is \"" + get + "\"; write it like java.lang:type=Runtime::Uptime");
        }
        ObjectName pattern = parse(asked[0]);
        ObjectNode reply = JsonTrees.object();
        ArrayNode beans = reply.putArray("beans");
        // A query for the JVM alone must not wait for the manager.
        Stream<JmxBean> ofCluster =
                pattern.isDomainPattern() || pattern.getDomain().equals("Hadoop")
                        ? new ResourceManagerBeans(backend).all()
                        : Stream.empty();
        Stream.concat(ofCluster, JvmBeans.all())
                .filter(bean -> pattern.apply(parse(bean.name())))
                .forEach(bean -> {
                    ObjectNode json = beans.addObject().put("name", bean.name()).put("modelerType", bean.modelerType());
                    ObjectNode attributes = bean.attributes().get();
                    if (asked.length == 1) {
                        json.setAll(attributes);
                    } else if (attributes.has(asked[1])) {
                        json.set(asked[1], attributes.get(asked[1]));
                    } else {
                        json.put("result", "ERROR").put("message", "the bean has no attribute " + asked[1]);
                        response.setStatus(HttpServletResponse.SC_NOT_FOUND);
                    }
                });
        response.setContentType("application/json;charset=utf-8");
        response.getWriter().write(reply.toPrettyString());
    }

    private static ObjectName parse(String name) {
        try {
            return new ObjectName(name);
        } catch (MalformedObjectNameException e) {
            throw ProblemException.invalid("\"" + name + "\" is not a bean's name or pattern; write it like Hadoop:*");
        }
    }
}
