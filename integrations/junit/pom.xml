<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.statmem</groupId>
    <artifactId>statmem-parent</artifactId>
    <version>0.3.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>statmem-junit</artifactId>
  <name>Statmem for JUnit</name>
  <description>Allocation reports and budgets for JUnit 5.</description>

  <properties>
    <promises.nothing>false</promises.nothing>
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
      <artifactId>statmem-ledger</artifactId>
    </dependency>
    <!-- Its ASM tells what a line allocates from what the JVM made there. The sampler has it too. -->
    <dependency>
      <groupId>net.bytebuddy</groupId>
      <artifactId>byte-buddy</artifactId>
      <version>1.18.17</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
