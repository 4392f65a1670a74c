package dev.heddle.server.rest;

import dev.heddle.dispatch.SteadyClock;
import dev.heddle.server.auth.CallerResolver;
import dev.heddle.server.auth.FilterErrorWriter;
import dev.heddle.server.engine.AppIdResolver;
import jakarta.servlet.Filter;
import java.util.List;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.format.FormatterRegistry;
import org.springframework.http.converter.HttpMessageConverters;
import org.springframework.web.filter.RequestContextFilter;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Configures Spring MVC and Tomcat for the API: converters, parameters, error pages and filters. */
@Configuration(proxyBeanMethods = false)
record RestConfiguration(AppIdResolver appIds) implements WebMvcConfigurer {

    /** Unordered, so it runs last and its valve is the innermost, which reports an error first. */
    @Bean
    static WebServerFactoryCustomizer<TomcatServletWebServerFactory> problemValve() {
        return factory -> factory.addContextCustomizers(
                context -> context.getParent().getPipeline().addValve(new ProblemValve()));
    }

    @Bean
    static SubmissionGate submissionGate() {
        return new SubmissionGate(SteadyClock.steadyClock());
    }

    @Bean
    @FilterRegistration(
            order = FastPathFilter.ORDER,
            urlPatterns = {"/api/v1/apps", "/ws/v1/cluster/apps"})
    static Filter earlyRefusals(SubmissionGate gate) {
        return gate::refuseEarly;
    }

    /** Turns off Spring Boot's RequestContextFilter. No filter needs it, and MVC sets the context itself. */
    @Bean
    @FilterRegistration(enabled = false)
    static RequestContextFilter noRequestContextFilter() {
        return new RequestContextFilter();
    }

    @Bean
    static FilterErrorWriter refusals() {
        return ProblemMapper::write;
    }

    @Override
    public void configureMessageConverters(HttpMessageConverters.ServerBuilder converters) {
        converters.addCustomConverter(new ApiConverter());
    }

    @Override
    public void addFormatters(FormatterRegistry registry) {
        Parameters.register(registry, appIds);
    }

    @Override
    public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
        resolvers.add(new CallerResolver());
    }
}
