<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.statmem</groupId>
    <artifactId>statmem-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>statmem-api</artifactId>
  <name>Statmem API</name>
  <description>What programs call, and the profile model.</description>

  <properties>
    <promises.nothing>false</promises.nothing>
    <!-- The agent copies values between class loaders by the names of constructors' parameters. -->
    <maven.compiler.parameters>true</maven.compiler.parameters>
  </properties>

  <dependencies>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
