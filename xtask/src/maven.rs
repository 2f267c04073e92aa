//! Lays the Java artifacts out as a Maven repository.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;

use anyhow::Result;
use sha1_smol::Sha1;

use crate::jar::{API, Artifact, JUNIT, VERSION};

/// `agent` is the agent's library for this platform.
pub fn build(agent: &Path, repository: &Path) -> Result<()> {
    let name = format!("seqwatch/junit/{OS}-{ARCH}/{}", agent.file_name().unwrap_or_default().display());
    for (artifact, further) in [(API, &[][..]), (JUNIT, &[(name, agent)])] {
        let folder = repository.join("dev/seqwatch").join(artifact.name).join(VERSION);
        fs::create_dir_all(&folder)?;
        let file = |end: &str| folder.join(format!("{}-{VERSION}{end}", artifact.name));
        artifact.classes(further, &file(".jar"))?;
        artifact.sources(&file("-sources.jar"))?;
        artifact.javadoc(&file("-javadoc.jar"))?;
        fs::write(file(".pom"), pom(&artifact))?;
        // Maven warns of a file that has no checksum.
        for end in [".jar", "-sources.jar", "-javadoc.jar", ".pom"] {
            fs::write(file(&format!("{end}.sha1")), Sha1::from(fs::read(file(end))?).digest().to_string())?;
        }
    }
    Ok(())
}

/// JUnit is only `provided`. If it came along, Surefire would turn to it and pass over a project's JUnit 4 tests.
fn pom(artifact: &Artifact) -> String {
    let Artifact { name, description, provided, .. } = artifact;
    let dependencies = String::from_iter(provided.iter().map(|coordinates| {
        let parts = ["groupId", "artifactId", "version"].into_iter().zip(coordinates.split(':'));
        let names = String::from_iter(parts.map(|(tag, part)| format!("<{tag}>{part}</{tag}>")));
        format!("\n    <dependency>{names}<scope>provided</scope></dependency>")
    }));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.seqwatch</groupId>
  <artifactId>{name}</artifactId>
  <version>{VERSION}</version>
  <name>{name}</name>
  <description>{description}</description>
  <licenses>
    <license><name>MIT</name></license>
    <license><name>Apache-2.0</name></license>
  </licenses>
  <dependencies>{dependencies}
  </dependencies>
</project>
"#
    )
}
