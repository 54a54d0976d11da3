<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.statmem</groupId>
    <artifactId>statmem-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>statmem-jmh</artifactId>
  <description>Benchmarks and the soak.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.statmem</groupId>
      <artifactId>statmem-sampler</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.statmem</groupId>
      <artifactId>statmem-exporters</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.statmem</groupId>
      <artifactId>statmem-examples</artifactId>
    </dependency>
    <!-- The peer of the bytecode engine. -->
    <dependency>
      <groupId>com.google.code.java-allocation-instrumenter</groupId>
      <artifactId>java-allocation-instrumenter</artifactId>
      <version>3.3.4</version>
    </dependency>
  </dependencies>
</project>
