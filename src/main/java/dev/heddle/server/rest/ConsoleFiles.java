package dev.heddle.server.rest;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.commons.io.function.Uncheck;
import org.springframework.core.io.ClassPathResource;
import org.springframework.http.CacheControl;
import org.springframework.http.HttpHeaders;
import org.springframework.stereotype.Controller;
import org.springframework.util.DigestUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.servlet.config.annotation.ResourceHandlerRegistration;
import org.springframework.web.servlet.config.annotation.ResourceHandlerRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Serves the web console's static files. They hold no cluster data, so they need no token. */
@Controller
final class ConsoleFiles implements WebMvcConfigurer {
    static final String PREFIX = "/console/";

    /** The Content-Security-Policy: only the console's own scripts run, and they cannot parse a string as HTML. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'";

    @GetMapping("/")
    void page(HttpServletResponse response) throws IOException {
        response.setContentType("text/html;charset=utf-8");
        response.setHeader("Content-Security-Policy", POLICY);
        response.setHeader("Referrer-Policy", "same-origin");
        response.setHeader(HttpHeaders.CACHE_CONTROL, "no-cache");
        response.getOutputStream().write(new ClassPathResource(PREFIX + "index.html").getContentAsByteArray());
    }

    @Override
    public void addResourceHandlers(ResourceHandlerRegistry registry) {
        serve(registry, PREFIX, "classpath:" + PREFIX);
        // The chain finds a WebJar's file by a path without the version.
        serve(registry, PREFIX + "webjars/", "classpath:/META-INF/resources/webjars/")
                .resourceChain(false);
    }

    /** Browsers check their copies by content, since a reproducible jar gives its files the same date in every release. */
    private static ResourceHandlerRegistration serve(ResourceHandlerRegistry registry, String path, String location) {
        return registry.addResourceHandler(path + "**")
                .addResourceLocations(location)
                .setCacheControl(CacheControl.noCache())
                .setUseLastModified(false)
                .setEtagGenerator(file -> DigestUtils.md5DigestAsHex(Uncheck.get(file::getContentAsByteArray)));
    }
}
