//! Parsers and their data, from Debian's packages. Each driver takes a number of rounds.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::{Project, debian, files_in, work_folder, write_atomically};

/// One of `cjson`, `yajl`, `rapidjson`, `http-parser`, `expat` and `libcsv`, built for release.
pub fn project(name: &str) -> Result<Project> {
    let in_folder =
        |folder: &Path, names: &str| names.split(' ').map(|name| folder.join(name)).collect();
    let headers = work_folder(&format!("parsers/{name}"))?;
    let (folder, sources, flags) = match name {
        "cjson" => (debian::source(name)?, "cJSON.c", ""),
        "http-parser" => (debian::source(name)?, "http_parser.c", "-DHTTP_PARSER_STRICT=0"),
        "libcsv" => (debian::source(name)?, "libcsv.c", ""),
        "yajl" => {
            let folder = debian::source(name)?.join("src");
            for header in files_in(&folder.join("api"), &["h"])? {
                put(
                    &headers.join("yajl").join(header.file_name().unwrap_or_default()),
                    &fs::read_to_string(&header)?,
                )?;
            }
            (folder, "yajl.c yajl_alloc.c yajl_buf.c yajl_encode.c yajl_lex.c yajl_parser.c", "")
        }
        "expat" => {
            put(&headers.join("expat_config.h"), "")?;
            let flags =
                "-DBYTEORDER=1234 -DHAVE_GETRANDOM -DXML_NS -DXML_DTD -DXML_CONTEXT_BYTES=1024";
            (debian::source(name)?.join("expat/lib"), "xmlparse.c xmlrole.c xmltok.c", flags)
        }
        "rapidjson" => return rapidjson(headers),
        _ => bail!("no parser is called '{name}'"),
    };
    Ok(Project::new(
        name,
        in_folder(&folder, sources),
        &[headers, folder],
        &format!("-DNDEBUG {flags}"),
    ))
}

/// New compilers reject one of its members, which nothing uses.
fn rapidjson(headers: PathBuf) -> Result<Project> {
    let include = debian::contents("rapidjson-dev")?.join("usr/include");
    let folder = include.join("rapidjson");
    let document = fs::read_to_string(folder.join("document.h"))?;
    put(&headers.join("rapidjson/document.h"), &document.replace(" length = rhs.length; }", " }"))?;
    Ok(Project::new("rapidjson", Vec::new(), &[headers, include, folder], "-DNDEBUG -w"))
}

/// The file of one of these.
///
/// | name | what |
/// |---|---|
/// | `ec2`, `caniuse` | JSON with long strings, and with short ones |
/// | `gio` | XML |
/// | `requests`, `agents` | real user agents, in HTTP requests and in CSV |
pub fn data(name: &str) -> Result<PathBuf> {
    let in_package = |package, path| Ok(debian::contents(package)?.join(path));
    let line_for: fn(usize, &str) -> String = match name {
        "ec2" => {
            return in_package(
                "python3-botocore",
                "usr/lib/python3/dist-packages/botocore/data/ec2/2016-11-15/service-2.json",
            );
        }
        "caniuse" => return in_package("node-caniuse-db", "usr/share/nodejs/caniuse-db/data.json"),
        "gio" => return in_package("libgirepository1.0-dev", "usr/share/gir-1.0/Gio-2.0.gir"),
        "requests" => request,
        "agents" => |number, agent| format!("{number},\"{}\"\r\n", agent.replace('"', "\"\"")),
        _ => bail!("no data is called '{name}'"),
    };
    let cases =
        fs::read_to_string(in_package("uap-core", "usr/share/uap-core/tests/test_device.yaml")?)?;
    let agents = cases
        .lines()
        .filter_map(|line| line.split_once("user_agent_string: '")?.1.strip_suffix('\''));
    let lines = agents.filter(|agent| !agent.contains(char::is_control)).enumerate();
    let path = work_folder("parsers")?.join(name);
    put(&path, &lines.map(|(number, agent)| line_for(number, agent)).collect::<String>())?;
    Ok(path)
}

fn request(number: usize, agent: &str) -> String {
    format!(
        "GET /products/{number}/index.html?page={} HTTP/1.1\r\n\
         Host: www.example.com\r\n\
         User-Agent: {agent}\r\n\
         Accept: text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8\r\n\
         Accept-Language: en-US,en;q=0.5\r\n\
         Accept-Encoding: gzip, deflate\r\n\
         Connection: keep-alive\r\n\r\n",
        number % 7
    )
}

fn put(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    write_atomically(path, text.as_bytes())
}
