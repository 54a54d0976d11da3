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

  <artifactId>statmem-sampler</artifactId>
  <name>Statmem sampler</name>
  <description>The engines and the aggregator.</description>

  <dependencies>
    <dependency>
      <groupId>dev.statmem</groupId>
      <artifactId>statmem-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.statmem</groupId>
      <artifactId>statmem-ledger</artifactId>
    </dependency>
    <!-- The lock-free queue between allocating threads and the aggregator. -->
    <dependency>
      <groupId>org.jctools</groupId>
      <artifactId>jctools-core</artifactId>
    </dependency>
    <!-- Primitive-keyed tables, so that the aggregator does not box. -->
    <dependency>
      <groupId>org.agrona</groupId>
      <artifactId>agrona</artifactId>
    </dependency>
    <!-- The fallback engine. Its classes load only when that engine starts. -->
    <dependency>
      <groupId>net.bytebuddy</groupId>
      <artifactId>byte-buddy</artifactId>
      <version>1.18.17</version>
    </dependency>
    <dependency>
      <groupId>net.bytebuddy</groupId>
      <artifactId>byte-buddy-agent</artifactId>
      <version>1.18.17</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>shim</id>
            <phase>process-classes</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <ant antfile="${project.basedir}/src/main/c/build.xml" target="${shim.target}">
                  <property name="classes" value="${project.build.outputDirectory}"/>
                </ant>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
