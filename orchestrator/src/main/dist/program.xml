<?xml version="1.0" encoding="UTF-8"?>
<component xmlns="http://maven.apache.org/ASSEMBLY-COMPONENT/2.2.0">
  <files>
    <file>
      <source>src/main/dist/coppice</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/${project.build.finalName}.jar</source>
      <outputDirectory>lib</outputDirectory>
      <destName>coppice.jar</destName>
      <fileMode>0644</fileMode>
    </file>
  </files>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <fileMode>0644</fileMode>
    </dependencySet>
    <!-- Only `coppice mcp` has these on its class path. -->
    <dependencySet>
      <outputDirectory>lib/mcp</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <scope>provided</scope>
      <includes>
        <include>io.modelcontextprotocol.sdk:*</include>
        <include>io.projectreactor:reactor-core</include>
        <include>org.reactivestreams:reactive-streams</include>
        <include>com.networknt:json-schema-validator</include>
        <include>com.ethlo.time:itu</include>
      </includes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </dependencySet>
  </dependencySets>
</component>
