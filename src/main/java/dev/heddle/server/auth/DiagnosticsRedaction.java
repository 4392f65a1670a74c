package dev.heddle.server.auth;

import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.Container;
import dev.heddle.api.Page;
import dev.heddle.api.Task;
import dev.heddle.manager.access.Caller;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.server.ServerHttpRequest;
import org.springframework.http.server.ServerHttpResponse;
import org.springframework.http.server.ServletServerHttpRequest;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.servlet.mvc.method.annotation.ResponseBodyAdvice;

/**
 * Hides diagnostics in every response from callers whom the {@link Authorizer} does not show them to, since they quote
 * a task's stderr and its files' URLs. A task's parameters are variables, and are hidden too.
 */
@ControllerAdvice
public record DiagnosticsRedaction(Authorizer authorizer) implements ResponseBodyAdvice<Object> {
    static final String HIDDEN = "(shown to the owner and admins)";

    @Override
    public boolean supports(MethodParameter returnType, Class<? extends HttpMessageConverter<?>> converter) {
        return true;
    }

    @Override
    public @Nullable Object beforeBodyWrite(
            @Nullable Object body,
            MethodParameter returnType,
            MediaType contentType,
            Class<? extends HttpMessageConverter<?>> converter,
            ServerHttpRequest request,
            ServerHttpResponse response) {
        HttpServletRequest http = ((ServletServerHttpRequest) request).getServletRequest();
        Caller caller = CallerResolver.of(http);
        return body == null || caller == null ? body : forCaller(body, caller, isInsider(http));
    }

    /** Whether the caller may see the diagnostics of the application in the request's path. */
    private static boolean isInsider(HttpServletRequest request) {
        return Objects.equals(request.getAttribute(Authorizer.INSIDER), true);
    }

    /** Any route's reply, as the caller may see it. {@code insider} is the {@link Authorizer}'s verdict. */
    public Object forCaller(Object body, Caller caller, boolean insider) {
        if (caller.admin() || insider) {
            return body;
        }
        UnaryOperator<Application> apps = ofApps(caller);
        return body instanceof Page<?> page
                ? new Page<>(
                        page.items().stream().map(item -> redact(item, apps)).toList(), page.next())
                : redact(body, apps);
    }

    /** For routes that write their own bodies. */
    public UnaryOperator<Application> ofApps(Caller caller, HttpServletRequest request) {
        return isInsider(request) ? UnaryOperator.identity() : ofApps(caller);
    }

    private UnaryOperator<Application> ofApps(Caller caller) {
        Predicate<Application> shared = authorizer.sharedWith(caller);
        return app ->
                caller.seesInside(app.id(), app.user()) || (!app.diagnostics().isEmpty() && shared.test(app))
                        ? app
                        : app.redacted(HIDDEN);
    }

    private static Object redact(Object value, UnaryOperator<Application> apps) {
        if (value instanceof Application app) {
            return apps.apply(app);
        }
        if (value instanceof Container container && !container.diagnostics().isEmpty()) {
            return container.withDiagnostics(HIDDEN);
        }
        if (value instanceof Task task) {
            return task.withParams(Map.of());
        }
        if (value instanceof Attempt attempt && !attempt.diagnostics().isEmpty()) {
            return attempt.withDiagnostics(HIDDEN);
        }
        return value;
    }
}
