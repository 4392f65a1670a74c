# Heddle's own settings and their defaults are in HeddleProperties.

spring:
  application.name: heddle
  main:
    banner-mode: "off"
    log-startup-info: false
  aop.auto: false
  # Every call that parks has its own timeout, and a followed log needs none.
  mvc.async.request-timeout: -1
  mvc.publish-request-handled-events: false
  mvc.servlet.load-on-startup: 1
  mvc.formcontent.filter.enabled: false
  lifecycle.timeout-per-shutdown-phase: 3s
  autoconfigure.exclude:
    # Errors are answered only by ProblemMapper.
    - org.springframework.boot.webmvc.autoconfigure.error.ErrorMvcAutoConfiguration
    # Observing every request costs more than handling a heartbeat.
    - org.springframework.boot.webmvc.autoconfigure.WebMvcObservationAutoConfiguration
    # The rest is unused, and would only slow the start.
    - org.springframework.boot.actuate.autoconfigure.endpoint.jackson.Jackson2EndpointAutoConfiguration
    - org.springframework.boot.actuate.autoconfigure.info.InfoContributorAutoConfiguration
    - org.springframework.boot.autoconfigure.context.MessageSourceAutoConfiguration
    - org.springframework.boot.autoconfigure.info.ProjectInfoAutoConfiguration
    - org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration
    - org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration
    - org.springframework.boot.micrometer.metrics.autoconfigure.export.simple.SimpleMetricsExportAutoConfiguration
    - org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration
    - org.springframework.boot.micrometer.observation.autoconfigure.ScheduledTasksObservationAutoConfiguration
    - org.springframework.boot.servlet.autoconfigure.HttpEncodingAutoConfiguration
    - org.springframework.boot.servlet.autoconfigure.MultipartAutoConfiguration
    - org.springframework.boot.validation.autoconfigure.ValidationAutoConfiguration
    - org.springframework.boot.micrometer.metrics.autoconfigure.task.TaskExecutorMetricsAutoConfiguration
    - org.springdoc.core.configuration.SpringDocPageableConfiguration
    - org.springdoc.core.configuration.SpringDocSecurityConfiguration
    - org.springdoc.core.configuration.SpringDocSortConfiguration
    - org.springdoc.core.configuration.SpringDocSpecPropertiesConfiguration
    - org.springdoc.webmvc.core.configuration.MultipleOpenApiSupportConfiguration
    # The store opens its own pool and sessions, migrates its own schema and runs its own transactions.
    - org.springframework.boot.data.autoconfigure.metrics.DataRepositoryMetricsAutoConfiguration
    - org.springframework.boot.data.autoconfigure.web.DataWebAutoConfiguration
    - org.springframework.boot.data.jpa.autoconfigure.DataJpaRepositoriesAutoConfiguration
    - org.springframework.boot.flyway.autoconfigure.FlywayAutoConfiguration
    - org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration
    - org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration
    - org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration
    - org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration
    - org.springframework.boot.jdbc.autoconfigure.JdbcClientAutoConfiguration
    - org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration
    - org.springframework.boot.persistence.autoconfigure.PersistenceExceptionTranslationAutoConfiguration
    - org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration
    - org.springframework.boot.transaction.autoconfigure.TransactionManagerCustomizationAutoConfiguration
    - org.springframework.boot.transaction.jta.autoconfigure.JtaAutoConfiguration

server:
  # In Kubernetes and Nomad, Spring would otherwise let any caller on a private network choose its own address.
  forward-headers-strategy: none
  # Room for a JWT with twice the 200 group ids that Entra ID sends at most. Each open request holds a buffer of this size.
  max-http-request-header-size: 24KB
  tomcat:
    # Every node keeps a connection open, and every parked call holds one.
    max-connections: 100000
    max-keep-alive-requests: -1
    # After a restart all nodes connect at once, and one that finds this queue full waits seconds to try again.
    accept-count: 65535
    # Threads start on demand. RequestLimiter divides them among users, masters and nodes.
    threads.max: 800

management:
  endpoints.web.exposure.include: health,prometheus
  endpoint.health:
    show-components: always
    probes.enabled: true
    group.leader:
      include: leadership
      status:
        order: standby,up
        http-mapping.standby: 503
    group.liveness.include: livenessState,dispatcher
    group.readiness.include: readinessState,engine
  health:
    defaults.enabled: false

springdoc:
  paths-to-match: /api/**
  writer-with-order-by-keys: false
  swagger-ui:
    disable-swagger-default-url: true
    validator-url: none

logging:
  register-shutdown-hook: false
  level:
    root: warn
    dev.heddle: info
    # Hadoop's native library is not shipped, and a user need not have an account on this machine.
    org.apache.hadoop.util.NativeCodeLoader: error
    org.apache.hadoop.security.ShellBasedUnixGroupsMapping: error
    org.apache.hadoop.metrics2: error
    # These log a failed start at length; StartupException reports it in one line.
    org.springframework.boot.SpringApplication: "off"
    org.springframework.boot.diagnostics: "off"
    org.springframework.boot.web.server.servlet.context: error
    org.apache.catalina.loader.WebappClassLoaderBase: error
    org.springframework.boot.tomcat.servlet.DeferredServletContainerInitializers: "off"
    # This repeats each failure of the store, which the engine logs.
    org.hibernate.orm.jdbc.error: error
    # These quote a malformed JDBC URL, which may hold the password.
    org.postgresql.Driver: "off"
    org.postgresql.util.PGPropertyUtil: "off"
    # These warn of a caller's mistake, which the response already reports.
    org.springframework.web.servlet.PageNotFound: error
    # This logs each failed request once more; ProblemMapper logs those that matter.
    org.apache.catalina.core.ContainerBase: "off"
    # These quote raw requests, headers and rows, whatever level the rest is set to.
    org.apache.coyote: warn
    org.apache.tomcat.util.net: warn
    sun.net.www.protocol.http: warn
    org.hibernate.orm.jdbc.bind: warn
    # This warns at every start that the API is documented.
    org.springdoc.core.events: error
