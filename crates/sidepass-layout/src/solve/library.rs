//! What the functions of the C library do with their arguments.
//!
//! A function of a system header that is not listed is *lent* each argument, as `rules/lending.rs` says.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Solver;
use super::calls::{Argument, Linking};
use super::frames::Call;
use super::graph::{ANY, NOWHERE, Node, Value};
use super::places::{Origin, Shape};
use super::rules::{Formatting, Output, Rule, Span, Use};
use super::verdicts::At;
use crate::code::{Class, Element, Operator, Range, Relation, Scalar, Stride};
use crate::facts::Cause;

/// On Linux, for every 64-bit target but MIPS and Alpha.
pub const MAP_ANONYMOUS: i64 = 0x20;
pub const AF_INET: i64 = 2;

/// What is done with one argument. A number is the position of another.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Lent,
    /// Nothing that depends on a layout, or what `Gives` says.
    Blind,
    Freed,
    /// So many bytes of a mapping are freed or cleared.
    Pages(usize),
    String,
    /// A string that is only shown, or written.
    Shown,
    /// A string that gets longer.
    Extended,
    /// A string that is copied to the first argument.
    Source,
    /// A string, within so many bytes.
    StringIn(usize),
    /// The same, and it is only written.
    Room(usize),
    /// So many bytes get the next argument, with no terminator if that fills them.
    StringOver(usize),
    /// So many bytes are read or written.
    Bytes(usize),
    /// The same for a file or a socket, with one factor or two.
    Io(usize, Option<usize>),
    Filled(usize, Option<usize>),
    /// From another argument, by so many bytes.
    Copied(usize, usize),
    /// It is given a pointer into the first argument.
    Rest,
    /// One value of its type is read or written.
    One,
    /// These four also stand for all further arguments. The first has no type to go by.
    Raw,
    Printed,
    Scanned,
    PrintedList,
}

#[derive(Clone, Copy, PartialEq)]
enum Gives {
    /// A number, or a pointer to the library's own memory.
    Other,
    Length,
    /// At most as much as this argument.
    UpTo(usize),
    First,
    Second,
    /// A pointer into the first argument.
    Inside,
    /// A new string.
    Text,
    /// A block of the size of one argument, or of two multiplied; and whether it is aligned.
    Block(usize, Option<usize>, bool),
    /// The same, or else the first argument.
    Resized(usize, Option<usize>),
    /// It has code of its own in `special`.
    Special,
}

use {Gives::*, Role::*};

#[rustfmt::skip]
const FUNCTIONS: &[(&str, &[Role], Gives)] = &[
    ("malloc alloca valloc pvalloc", &[Blind], Block(0, None, false)),
    ("calloc", &[Blind, Blind], Block(0, Some(1), false)),
    ("aligned_alloc memalign", &[Lent, Blind], Block(1, None, true)),
    ("realloc", &[Freed, Blind], Resized(1, None)),
    ("reallocarray", &[Freed, Blind, Blind], Resized(1, Some(2))),
    ("mremap", &[Freed, Blind, Blind], Resized(2, None)),
    ("free mlock munlock", &[Freed, Blind], Other),
    ("munmap madvise", &[Pages(1), Blind], Other),
    ("posix_memalign", &[Blind, Lent, Blind], Special),
    ("mmap mmap64", &[Blind, Blind], Special),
    ("prefetch pthread_detach pthread_equal pthread_cancel pthread_key_delete thrd_detach", &[Blind, Blind], Other),

    ("memset", &[Filled(2, Some(1)), Lent, Blind], First),
    ("bzero explicit_bzero", &[Filled(1, None), Blind], Other),
    ("memcpy memmove", &[Copied(1, 2), Blind, Blind], First),
    ("mempcpy", &[Copied(1, 2), Blind, Blind], Special),
    ("bcopy", &[Blind, Copied(0, 2), Blind], Other),
    ("memcmp bcmp", &[Bytes(2), Bytes(2), Blind], Other),
    ("memchr memrchr", &[Bytes(2), Lent, Blind], Inside),
    ("qsort qsort_r", &[Blind; 5], Special),
    ("bsearch lfind", &[Blind; 5], Special),
    ("tsearch tfind tdelete twalk tdestroy", &[Blind; 3], Special),

    ("fwrite fread fwrite_unlocked fread_unlocked", &[Io(1, Some(2)), Blind, Blind], UpTo(2)),
    ("read write pread pwrite pread64 pwrite64 recv send recvfrom sendto", &[Lent, Io(2, None), Blind], UpTo(2)),
    ("getrandom getentropy", &[Io(1, None), Blind], UpTo(1)),
    ("setsockopt", &[Lent, Lent, Lent, Io(4, None), Blind], Other),
    ("getsockopt", &[Lent, Lent, Lent, Blind, Blind], Special),
    ("bind connect", &[Lent, Io(2, None), Blind], Other),
    ("pipe pipe2 time wait", &[One], Other),
    ("waitpid", &[Lent, One], Other),
    ("epoll_ctl", &[Lent, Lent, Lent, Blind], Special),
    ("epoll_wait epoll_pwait epoll_pwait2", &[Lent, Blind], Special),
    ("syscall", &[Lent, Raw], Other),
    ("inet_pton", &[Lent, String, Blind], Special),
    ("inet_ntop", &[Lent, Blind, StringIn(3)], Special),

    ("strlen", &[String], Length),
    ("strnlen", &[StringIn(1), Lent], Length),
    ("strspn strcspn", &[String, String], Length),
    ("strcmp strcasecmp strcoll strverscmp atoi atol atoll atof getenv setenv fopen \
      fopen64 popen system remove rename unlink access open open64 creat stat lstat mkdir rmdir chdir \
      opendir fnmatch inet_addr inet_aton getaddrinfo gethostbyname getpwnam chmod chown link symlink \
      truncate mkfifo mkstemp freopen fdopen unsetenv strptime regcomp regexec __assert_fail", &[String, String, String], Other),
    ("execv execvp execve", &[String, Raw], Other),
    ("puts perror", &[Shown], Other),
    ("fputs", &[Printed, Lent], Other),
    ("strncmp strncasecmp", &[StringIn(2), StringIn(2)], Other),
    ("strcpy", &[Shown, Source], First),
    ("strcat", &[Extended, Source], First),
    ("stpcpy", &[Shown, Source], Inside),
    ("strncpy", &[StringOver(2), String], First),
    ("strncat", &[Extended, String], First),
    ("strlcpy strlcat", &[Room(2), String], Length),
    ("strchr strrchr strchrnul strstr strcasestr strpbrk index rindex", &[String, String], Inside),
    ("basename __xpg_basename dirname", &[String], Inside),
    ("ctime_r asctime_r", &[Lent, String], Second),
    ("readlink", &[String, Room(2)], UpTo(2)),
    ("strdup", &[String], Text),
    ("strndup", &[StringIn(1)], Text),
    ("fgets getcwd", &[Room(1)], First),
    ("strftime gethostname", &[Room(1), Lent, String], UpTo(1)),
    ("strtol strtoul strtoll strtoull strtod strtof strtold strtoimax strtoumax", &[String, Rest], Other),
    ("strtok strtok_r", &[String, String, Blind], Special),

    ("printf warn warnx", &[String, Printed], Other),
    ("fprintf dprintf syslog err errx", &[Lent, String, Printed], Other),
    ("sprintf", &[Shown, String, Printed], Length),
    ("snprintf", &[Room(1), Lent, String, Printed], Other),
    ("asprintf", &[Lent, String, Printed], Other),
    ("vprintf", &[String, PrintedList], Other),
    ("vfprintf vdprintf vsyslog vasprintf", &[Lent, String, PrintedList], Other),
    ("vsprintf", &[Shown, String, PrintedList], Length),
    ("vsnprintf", &[Room(1), Lent, String, PrintedList], Other),
    ("scanf", &[String, Scanned], Other),
    ("sscanf fscanf", &[String, String, Scanned], Other),

    ("pthread_create", &[Blind, Lent, Blind, Blind], Special),
    ("thrd_create", &[Blind; 3], Special),
    ("pthread_join pthread_exit pthread_key_create pthread_getspecific pthread_setspecific", &[Blind, Blind], Special),
    ("thrd_join thrd_exit", &[Blind; 2], Special),
    ("on_exit", &[Blind; 2], Special),

    // These are often declared with no header.
    ("abort exit putchar getchar abs labs rand srand sqrt pow fabs", &[], Other),
];

static BY_NAME: LazyLock<FxHashMap<&str, (&[Role], Gives)>> = LazyLock::new(|| {
    let entries = FUNCTIONS.iter().flat_map(|&(names, roles, gives)| {
        names.split(' ').map(move |name| (name, (roles, gives)))
    });
    entries.collect()
});

pub fn knows(name: &str) -> bool {
    BY_NAME.contains_key(name)
}

/// With none of these, a program has only the standard streams.
const OPENERS: &str = "fopen fopen64 fdopen freopen freopen64 tmpfile tmpfile64 popen fmemopen open_memstream fopencookie";

const WORD: Scalar = Scalar(8, 8);

impl<'p> Solver<'_, 'p> {
    fn product(&mut self, left: Node, right: Option<Node>, at: At<'p>) -> Node {
        let Some(right) = right else { return left };
        self.derived(at, [left, right], |to| Rule::Binary(to, Operator::Multiply))
    }

    fn derived(
        &mut self,
        at: At<'p>,
        operands: [Node; 2],
        rule: impl FnOnce(Node) -> Rule<'p>,
    ) -> Node {
        let result = self.graph.node();
        self.rule(rule(result), operands, at);
        result
    }

    /// With no string, it is 0 and not unknown.
    fn text_size(&mut self, operands: [Node; 2], how: fn(Node) -> Linking<'p>, at: At<'p>) -> Node {
        let size = self.graph.holding(Value::Number(Range::ZERO));
        self.rule(Rule::Call(how(size)), operands, at);
        size
    }

    fn load_word(&mut self, pointer: Node, at: At<'p>) -> Node {
        self.derived(at, [pointer, NOWHERE], |to| Rule::Load(to, WORD))
    }

    fn inside(&mut self, text: Node, at: At<'p>) -> Node {
        let length = self.graph.holding(Value::Length);
        self.derived(at, [text, length], |to| Rule::Step(to, Element::Bytes(1), Stride::Forward))
    }

    fn block(&mut self, size: Node, is_aligned: bool, at: At<'p>) -> Node {
        let (site, shape) =
            (self.site(), Shape { origin: Origin::Allocated, is_aligned, ..Shape::default() });
        self.derived(at, [size, NOWHERE], |to| Rule::Allocate(to, site, shape))
    }

    pub fn call_library(&mut self, call: u32, symbol: &'p str) {
        let Call { result, at, ref arguments, .. } = self.state.calls[call as usize];
        let (arguments, name) =
            (arguments.clone(), symbol.strip_prefix("__builtin_").unwrap_or(symbol));
        let Some(&(roles, gives)) = BY_NAME.get(name).or((!symbol.starts_with("__builtin_")
            && !symbol.starts_with("__atomic_")
            && !symbol.starts_with("__sync_"))
        .then_some(&(&[], Other))) else {
            let why =
                self.findings.why(Cause::NotUnderstood, format!("it is passed to '{symbol}'"), at);
            return self.call_unseen(call, why);
        };
        let node =
            |position: usize| arguments.get(position).map_or(NOWHERE, |argument| argument.node);
        let output = self.output_of(name, &arguments);
        if let [before @ .., String, last @ (Printed | PrintedList | Scanned)] = roles {
            let effect = match last {
                Scanned => Formatting::Scans,
                _ if before == [Shown] => Formatting::Fills,
                _ => Formatting::Prints,
            };
            self.rule(Rule::Format(call, before.len(), effect), [node(before.len()), NOWHERE], at);
        }
        for (position, argument) in arguments.iter().enumerate() {
            let rest = roles.last().filter(|last| matches!(last, Raw | Printed | Scanned));
            let role = roles.get(position).or(rest).copied().filter(|_| argument.record.is_none());
            let show = |this: &mut Self, cause| {
                Span::Show(this.findings.why(cause, format!("'{name}' is given its bytes"), at))
            };
            // A string is taken to fit where it is copied, but a literal shows when it does not.
            if role == Some(Source) || (name == "sprintf" && position >= 2.min(arguments.len() - 1))
            {
                let size = self.text_size([argument.node, NOWHERE], Linking::LiteralSize, at);
                self.rule(Rule::Span(Span::Text(Use::Written)), [node(0), size], at);
            }
            let (rule, second) = match (role.unwrap_or(Lent), argument.class) {
                (Blind, _) => continue,
                (Freed, _) => (Rule::Free, NOWHERE),
                (Pages(size), _) => {
                    self.state.paged.push(([argument.node, node(size)], at));
                    (Rule::Free, NOWHERE)
                }
                (String | Source, Class::Text) => (Rule::Text(Use::Read), NOWHERE),
                (Shown, Class::Text) => (Rule::Text(Use::Shown), NOWHERE),
                (Scanned, Class::Text) => (Rule::Scan, NOWHERE),
                (StringIn(size), _) => (Rule::Span(Span::Text(Use::Read)), node(size)),
                (Extended, _) => (Rule::Text(Use::Written), NOWHERE),
                (Room(size), _) => (Rule::Span(Span::Text(Use::Written)), node(size)),
                (StringOver(size), _) => {
                    let all =
                        self.text_size([node(position + 1), NOWHERE], Linking::Characters, at);
                    let copied = self
                        .derived(at, [all, node(size)], |to| Rule::Narrow(to, Relation::AtMost));
                    self.rule(Rule::Span(Span::Fill(self.state.any)), [argument.node, copied], at);
                    self.rule(Rule::Span(Span::Keep), [argument.node, node(size)], at);
                    (Rule::Span(Span::Text(Use::Written)), node(size))
                }
                (Bytes(size), _) => (Rule::Span(show(self, Cause::ByteWise)), node(size)),
                (Io(size, count), _) => (
                    Rule::Span(show(self, Cause::Io)),
                    self.product(node(size), count.map(node), at),
                ),
                (Filled(size, byte), _) => {
                    let value = self.derived(at, [byte.map_or(NOWHERE, node), NOWHERE], |to| {
                        Rule::Call(Linking::Smear(to))
                    });
                    (Rule::Span(Span::Fill(value)), node(size))
                }
                (Copied(from, size), _) => {
                    let literal =
                        self.text_size([node(from), node(size)], Linking::CopiedLiteral, at);
                    self.rule(Rule::Span(Span::Text(Use::Written)), [argument.node, literal], at);
                    self.copy_bytes(argument.node, node(from), node(size), at);
                    continue;
                }
                (Rest, _) => (Rule::Store(self.inside(node(0), at), WORD), NOWHERE),
                (Printed, class) => (Rule::Print(class, output), NOWHERE),
                (PrintedList, _) => (Rule::Call(Linking::PrintAll(output)), NOWHERE),
                (One | Scanned, Class::Typed(bytes, element)) if !element.contains('*') => {
                    let count = if name.starts_with("pipe") { 2 } else { 1 };
                    (Rule::Store(self.state.any, Scalar(count * bytes, 1)), NOWHERE)
                }
                (Scanned, Class::Typed(..)) => (
                    Rule::Store(self.derived(at, [self.state.any, NOWHERE], Rule::Point), WORD),
                    NOWHERE,
                ),
                (Raw, _) => (Rule::Lend(&Class::Untyped, name), NOWHERE),
                (Lent | One | String | Shown | Source | Scanned, class) => {
                    // As `gmtime_r` does, it may give back what it was lent.
                    if matches!(class, Class::Typed(..)) && class == result.class {
                        self.graph.connect(argument.node, result.node);
                    }
                    (Rule::Lend(class, name), NOWHERE)
                }
            };
            self.rule(rule, [argument.node, second], at);
        }
        let given = match gives {
            Other if *result.class == Class::Plain => self.state.any,
            Other => {
                let why = self.findings.why(Cause::Outside, format!("'{name}' returns it"), at);
                self.graph.holding(Value::Unknown(why))
            }
            Length => self.graph.holding(Value::Length),
            UpTo(most) => self
                .derived(at, [self.state.any, node(most)], |to| Rule::Narrow(to, Relation::AtMost)),
            First => node(0),
            Second => node(1),
            Inside => self.inside(node(0), at),
            Text => self.block(self.state.any, false, at),
            Block(size, count, is_aligned) => {
                let size = self.product(node(size), count.map(node), at);
                self.block(size, is_aligned, at)
            }
            Resized(size, count) => {
                self.graph.connect(node(0), result.node);
                let size = self.product(node(size), count.map(node), at);
                self.block(size, false, at)
            }
            Special => self.special(name, call, std::array::from_fn(node)),
        };
        if gives == Text {
            self.rule(Rule::Text(Use::Shown), [given, NOWHERE], at);
        }
        self.graph.connect(given, result.node);
    }

    fn output_of(&self, name: &str, arguments: &[Argument]) -> Output {
        let has_stream = |class| arguments.iter().any(|given| *given.class == class);
        let opens_files = || OPENERS.split(' ').any(|name| self.linkage.public.contains_key(name));
        match (name.strip_prefix('v').unwrap_or(name), arguments) {
            ("err" | "errx" | "warn" | "warnx", _) => Output::Errors,
            ("fprintf" | "fputs", _) if has_stream(Class::ErrorStream) => Output::Errors,
            ("fprintf" | "fputs", _) if has_stream(Class::OutputStream) || !opens_files() => {
                Output::Console
            }
            ("printf" | "syslog", _) => Output::Console,
            ("sprintf" | "snprintf", [buffer, ..]) => Output::Buffer(buffer.node),
            _ => Output::File,
        }
    }

    /// The size of what an argument points to.
    fn target_size(&self, call: u32, position: usize) -> u64 {
        match self.state.calls[call as usize].arguments.get(position).map(|given| given.class) {
            Some(&Class::Typed(bytes, _)) => bytes,
            _ => 1,
        }
    }

    fn call_back(&mut self, call: u32, callee: Node, arguments: &[Node]) -> Node {
        let Call { frame, at, .. } = self.state.calls[call as usize];
        let (result, arguments) = (
            Argument::untyped(self.graph.node()),
            arguments.iter().copied().map(Argument::untyped).collect(),
        );
        self.call(callee, Call { result, arguments, frame, at });
        result.node
    }

    /// Stores a handle for `held`, as the name of a thread or of a key.
    fn store_handle(&mut self, pointer: Node, held: Node, at: At<'p>) {
        let handle = self.handle(Argument::untyped(held));
        let value = self.graph.holding(handle);
        self.rule(Rule::Store(value, Scalar(0, 1)), [pointer, NOWHERE], at);
    }

    /// The pointer to each element that a function visits.
    fn elements(&mut self, [base, count, size]: [Node; 3], at: At<'p>) -> Node {
        let all = self.product(size, Some(count), at);
        self.rule(Rule::Span(Span::Keep), [base, size], at);
        self.rule(Rule::Span(Span::Keep), [base, all], at);
        base
    }

    fn special(&mut self, name: &'p str, call: u32, [a, b, c, d, e]: [Node; 5]) -> Node {
        let at = self.state.calls[call as usize].at;
        match name {
            "posix_memalign" => {
                let block = self.block(c, true, at);
                self.rule(Rule::Store(block, WORD), [a, NOWHERE], at);
            }
            "mmap" | "mmap64" => {
                let block = self.block(b, true, at);
                // With MAP_FIXED it is the block that was there.
                self.graph.connect(a, block);
                return self.derived(at, [d, NOWHERE], |to| Rule::Call(Linking::Map(to, block)));
            }
            "mempcpy" => {
                return self
                    .derived(at, [a, c], |to| Rule::Step(to, Element::Bytes(1), Stride::Forward));
            }
            "qsort" | "qsort_r" => {
                let element = self.elements([a, b, c], at);
                let order = self.call_back(
                    call,
                    d,
                    &[element, element, e][..if name == "qsort" { 2 } else { 3 }],
                );
                self.rule(Rule::Observe, [order, NOWHERE], at);
            }
            "bsearch" | "lfind" => {
                let c = if name == "lfind" { self.load_word(c, at) } else { c };
                let element = self.elements([b, c, d], at);
                let order = self.call_back(call, e, &[a, element]);
                self.rule(Rule::Observe, [order, NOWHERE], at);
                return element;
            }
            // All the nodes of a tree are one word, which holds all its keys.
            "tsearch" | "tfind" | "tdelete" => {
                let made = self.variable(Element::Bytes(0), false);
                let (made, nodes) = (self.graph.holding(made), self.load_word(b, at));
                let keys = self.load_word(nodes, at);
                if name == "tsearch" {
                    self.rule(Rule::Store(made, WORD), [b, NOWHERE], at);
                    self.rule(Rule::Store(a, WORD), [made, NOWHERE], at);
                }
                let order = self.call_back(call, c, &[a, keys]);
                self.rule(Rule::Observe, [order, NOWHERE], at);
                return nodes;
            }
            "twalk" => drop(self.call_back(call, b, &[a])),
            "tdestroy" => {
                let keys = self.load_word(a, at);
                self.call_back(call, b, &[keys]);
            }
            "on_exit" => drop(self.call_back(call, a, &[self.state.any, b])),
            // The kernel keeps the datum of an event, and never follows it.
            "epoll_ctl" => {
                let data = self.kept("epoll");
                self.rule(Rule::Load(data, Scalar(self.target_size(call, 3), 1)), [d, NOWHERE], at);
            }
            "epoll_wait" | "epoll_pwait" | "epoll_pwait2" => {
                let data = self.kept("epoll");
                self.graph.add(data, ANY);
                let each =
                    self.graph.holding(Value::Number(Range::of(self.target_size(call, 1) as i64)));
                let size = self.product(c, Some(each), at);
                self.rule(Rule::Span(Span::Fill(data)), [b, size], at);
            }
            "inet_pton" | "inet_ntop" => {
                let size =
                    self.derived(at, [a, NOWHERE], |to| Rule::Call(Linking::AddressSize(to)));
                let why = self.findings.why(Cause::Io, format!("'{name}' is given its bytes"), at);
                self.rule(
                    Rule::Span(Span::Show(why)),
                    [if name == "inet_pton" { c } else { b }, size],
                    at,
                );
                if name == "inet_ntop" {
                    return c;
                }
            }
            "getsockopt" => {
                let size = self.derived(at, [e, NOWHERE], |to| Rule::Load(to, Scalar(4, 4)));
                let why = self.findings.why(Cause::Io, "'getsockopt' is given its bytes", at);
                self.rule(Rule::Span(Span::Show(why)), [d, size], at);
                let less = self.graph.holding(Value::Number(Range::ZERO));
                self.rule(Rule::Store(less, Scalar(4, 4)), [e, NOWHERE], at);
            }
            "strtok" | "strtok_r" => {
                let all = self.kept("strtok");
                self.graph.connect(a, all);
                let token = self.inside(all, at);
                self.rule(Rule::Store(token, WORD), [c, NOWHERE], at);
                let resumed = self.load_word(c, at);
                self.graph.connect(resumed, token);
                return token;
            }
            "pthread_create" | "thrd_create" => {
                let (start, argument) = if name == "thrd_create" { (b, c) } else { (c, d) };
                let (result, exits) =
                    (self.call_back(call, start, &[argument]), self.kept("pthread_exit"));
                self.graph.connect(exits, result);
                self.store_handle(a, result, at);
            }
            "pthread_exit" | "thrd_exit" => {
                let exits = self.kept("pthread_exit");
                self.graph.connect(a, exits);
            }
            "pthread_join" | "thrd_join" => {
                let result = self.derived(at, [a, NOWHERE], |to| Rule::Call(Linking::Open(to)));
                let scalar = if name == "thrd_join" { Scalar(4, 4) } else { WORD };
                self.rule(Rule::Store(result, scalar), [b, NOWHERE], at);
            }
            "pthread_key_create" => {
                let held = self.graph.node();
                self.store_handle(a, held, at);
                self.call_back(call, b, &[held]);
            }
            "pthread_setspecific" => self.rule(Rule::Call(Linking::Put(b)), [a, NOWHERE], at),
            _ => return self.derived(at, [a, NOWHERE], |to| Rule::Call(Linking::Open(to))),
        }
        self.graph.holding(ANY)
    }
}
