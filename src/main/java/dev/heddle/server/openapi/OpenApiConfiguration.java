package dev.heddle.server.openapi;

import dev.heddle.manager.access.Caller;
import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.info.License;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import java.util.Arrays;
import org.springdoc.core.utils.SpringDocUtils;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.validation.Validator;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** The beans that build the OpenAPI document. They are created only when it is first requested. */
@Lazy
@Configuration(proxyBeanMethods = false)
@Import({WireSchemas.class, RequiredFields.class, ExperimentalMarks.class, OperationTexts.class, OperationOrder.class})
class OpenApiConfiguration {
    @Bean
    static BeanFactoryPostProcessor lazySpringdoc() {
        return beans -> Arrays.stream(beans.getBeanDefinitionNames())
                .map(beans::getBeanDefinition)
                .filter(bean -> String.valueOf(bean.getFactoryBeanName()).startsWith("org.springdoc."))
                .forEach(bean -> bean.setLazyInit(true));
    }

    /** Turns off Hibernate Validator, which springdoc brings in. The records validate themselves. */
    @Bean
    static WebMvcConfigurer noBeanValidation() {
        return new WebMvcConfigurer() {
            @Override
            public Validator getValidator() {
                return Validator.forType(Object.class, (target, errors) -> {});
            }
        };
    }

    /** Depends on the registrar to force its creation, which registers our model converter. */
    @Bean
    @DependsOn("modelConverterRegistrar")
    OpenAPI openApi() {
        SpringDocUtils.getConfig()
                .addRequestWrapperToIgnore(Caller.class)
                .addResponseWrapperToIgnore(WebAsyncTask.class);
        Info info = new Info()
                .title("Heddle")
                .version("v1")
                .description(
                        "After a timeout or a 503, a call may or may not have taken effect. Give an `Idempotency-Key` where"
                                + " a call takes one, and sending it again does no harm. Without one, a second submission or rerun makes"
                                + " a second application. A call that makes a token, a key or an id makes another each time."
                                + " What is marked experimental may change in any release.")
                .license(new License().name("Apache-2.0").identifier("Apache-2.0"));
        SecurityScheme attemptToken = new SecurityScheme()
                .type(SecurityScheme.Type.HTTP)
                .scheme("bearer")
                .description("HEDDLE_ATTEMPT_TOKEN, or the attemptToken in the answer to an unmanaged submission");
        SecurityScheme token = new SecurityScheme()
                .type(SecurityScheme.Type.HTTP)
                .scheme("bearer")
                .description("With --auth: a token from `heddle token create`, or the OIDC provider's JWT");
        return new OpenAPI()
                .info(info)
                .addSecurityItem(new SecurityRequirement().addList("token"))
                .components(new Components()
                        .addSecuritySchemes("attemptToken", attemptToken)
                        .addSecuritySchemes("token", token));
    }
}
