<?xml version="1.0" encoding="UTF-8"?>
<!--
  Compiles the shim into the sampler's classes. Without a compiler the build goes on and says so,
  except under CI=true. -Dshim.cc names another compiler; -Dshim.flags adds flags.
-->
<project name="shim" default="shim">
  <property environment="env"/>
  <property name="shim.cc" value="cc"/>
  <property name="shim.flags" value=""/>
  <condition property="shim.strict" value="-Werror" else="">
    <equals arg1="${env.CI}" arg2="true"/>
  </condition>
  <condition property="shim.os" value="darwin" else="linux">
    <os family="mac"/>
  </condition>
  <property name="shim.folder" value="${classes}/dev/statmem/sampler/shim"/>
  <property name="shim.file" value="${shim.folder}/statmem-${shim.os}-${os.arch}.so"/>
  <dirname property="shim.sources" file="${ant.file.shim}"/>

  <target name="shim">
    <mkdir dir="${shim.folder}"/>
    <delete file="${shim.file}" quiet="true"/>
    <pathconvert property="shim.files" pathsep="' '">
      <fileset dir="${shim.sources}" includes="*.c"/>
    </pathconvert>
    <!-- Not apply, which fails the build on a missing compiler whatever it is told. -->
    <exec executable="${shim.cc}" failifexecutionfails="false">
      <arg line="-std=c11 -O2 -Wall -Wextra -shared -fPIC -fvisibility=hidden ${shim.strict} ${shim.flags}"/>
      <arg value="-I${java.home}/include"/>
      <arg value="-I${java.home}/include/${shim.os}"/>
      <arg value="-o"/>
      <arg value="${shim.file}"/>
      <arg line="'${shim.files}'"/>
      <arg line="-lm -ldl"/>
    </exec>
    <available property="shim.built" file="${shim.file}"/>
    <fail message="The shim did not compile.">
      <condition>
        <and>
          <equals arg1="${env.CI}" arg2="true"/>
          <equals arg1="${shim.cc}" arg2="cc"/>
          <not><isset property="shim.built"/></not>
          <available file="cc" filepath="${env.PATH}"/>
        </and>
      </condition>
    </fail>
    <echo level="warning" xmlns:unless="ant:unless" unless:set="shim.built"
        message="No working C compiler ('${shim.cc}'): built without the shim. The bytecode engine will serve."/>
  </target>
</project>
