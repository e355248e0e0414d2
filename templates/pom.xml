<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.coppice</groupId>
    <artifactId>coppice</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>coppice-templates</artifactId>
  <description>Data only: agent definitions, sandbox profiles, task templates and the demo project.</description>
</project>
