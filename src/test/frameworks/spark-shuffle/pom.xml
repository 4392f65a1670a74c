<?xml version="1.0" encoding="UTF-8"?>
<!-- Spark's shuffle service for NodeManagers. Its libraries come from the installed Spark 3.5. Builds nothing. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.heddle.frameworks</groupId>
  <artifactId>spark-shuffle</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-network-yarn_2.12</artifactId>
      <version>3.5.5</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
