<?xml version="1.0" encoding="UTF-8"?>
<!--
  Compiles the shim into the sampler's classes, under the names that Platform.java looks for.

  The target "host" builds it for this machine. Without a compiler the build goes on and says so,
  except under CI=true. -Dshim.cc names another compiler; -Dshim.flags adds flags.
  The target "all" builds it for every platform with zig, and fails if one is missing.
-->
<project name="shim" default="host" xmlns:unless="ant:unless">
  <property environment="env"/>
  <condition property="shim.cc" value="gcc" else="cc"><os family="windows"/></condition>
  <property name="shim.zig" value="zig"/>
  <property name="shim.flags" value=""/>
  <condition property="shim.strict" value="-Werror" else="">
    <equals arg1="${env.CI}" arg2="true"/>
  </condition>
  <property name="shim.folder" value="${classes}/dev/statmem/sampler/shim"/>
  <dirname property="shim.sources" file="${ant.file.shim}"/>
  <pathconvert property="shim.files" pathsep=" ">
    <sort><fileset dir="${shim.sources}" includes="*.c"/></sort>
    <flattenmapper/>
  </pathconvert>

  <macrodef name="compile">
    <attribute name="with"/>
    <attribute name="flags"/>
    <attribute name="libraries" default=""/>
    <attribute name="name"/>
    <sequential>
      <!-- Not apply, which fails the build on a missing compiler whatever it is told. -->
      <exec executable="@{with}" dir="${shim.sources}" failifexecutionfails="false">
        <arg line="@{flags} -std=c11 -O2 -Wall -Wextra -shared -fvisibility=hidden ${shim.strict} ${shim.flags}"/>
        <arg value="-Iinclude"/>
        <arg value="-I${java.home}/include"/>
        <arg value="-o"/>
        <arg value="${shim.folder}/statmem-@{name}"/>
        <arg line="${shim.files} @{libraries}"/>
      </exec>
    </sequential>
  </macrodef>

  <macrodef name="cross">
    <attribute name="target"/>
    <attribute name="name"/>
    <attribute name="flags" default=""/>
    <sequential>
      <compile with="${shim.zig}" flags="cc -target @{target} -s @{flags}" name="@{name}"/>
      <fail message="zig did not build statmem-@{name}. -Prelease needs zig on the path; see docs/internals/releasing.md.">
        <condition><not><available file="${shim.folder}/statmem-@{name}"/></not></condition>
      </fail>
    </sequential>
  </macrodef>

  <macrodef name="systems">
    <attribute name="processor"/>
    <sequential>
      <cross target="@{processor}-linux-gnu.2.17" name="linux-@{processor}.so"/>
      <cross target="@{processor}-linux-musl" name="linux-musl-@{processor}.so"/>
      <cross target="@{processor}-macos.11.0" name="macos-@{processor}.dylib"
          flags="-Wl,-install_name,@rpath/libstatmem.dylib"/>
      <cross target="@{processor}-windows-gnu" name="windows-@{processor}.dll"/>
    </sequential>
  </macrodef>

  <target name="clear">
    <mkdir dir="${shim.folder}"/>
    <delete><fileset dir="${shim.folder}" excludes="*.class"/></delete>
  </target>

  <target name="all" depends="clear">
    <systems processor="x86_64"/>
    <systems processor="aarch64"/>
    <delete><fileset dir="${shim.folder}" includes="*.lib,*.pdb"/></delete>
  </target>

  <target name="host" depends="clear">
    <condition property="shim.processor" value="x86_64"><os arch="amd64"/></condition>
    <property name="shim.processor" value="${os.arch}"/>
    <exec executable="${shim.cc}" outputproperty="shim.machine" failifexecutionfails="false">
      <arg value="-dumpmachine"/>
    </exec>
    <condition property="shim.name" value="windows-${shim.processor}.dll"><os family="windows"/></condition>
    <condition property="shim.name" value="macos-${shim.processor}.dylib"><os family="mac"/></condition>
    <condition property="shim.name" value="linux-musl-${shim.processor}.so">
      <contains string="${shim.machine}" substring="musl"/>
    </condition>
    <property name="shim.name" value="linux-${shim.processor}.so"/>
    <condition property="shim.libraries" value="" else="-fPIC -lm -ldl"><os family="windows"/></condition>
    <compile with="${shim.cc}" flags="" libraries="${shim.libraries}" name="${shim.name}"/>
    <available property="shim.built" file="${shim.folder}/statmem-${shim.name}"/>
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
    <echo level="warning" unless:set="shim.built"
        message="No working C compiler ('${shim.cc}'): built without the shim. The bytecode engine will serve."/>
  </target>
</project>
