<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars of an OpenID Connect provider for tests. Builds nothing. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.heddle.frameworks</groupId>
  <artifactId>oidc</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>no.nav.security</groupId>
      <artifactId>mock-oauth2-server</artifactId>
      <version>2.1.10</version>
    </dependency>
  </dependencies>
</project>
