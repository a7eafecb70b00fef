package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/internal/source"
)

type command struct {
	name, summary string
	run           func(*job)
	flags         []string // beyond those that all commands take
}

var commands = []command{
	{"list", "header, sites, oop maps and scopes, beside the instructions (the default)", (*job).list, []string{"bytes", "stable"}},
	{"hex", "the stream's bytes, each field with its label and value", (*job).hex, nil},
	{"frame", "a picture of the frame's slots at --pc", (*job).frame, []string{"pc"}},
	{"json", "one line of JSON for each unit", (*job).json, nil},
	{"verify", "the installer's checks, and deeper ones that follow control flow", (*job).verify, []string{"no-warnings"}},
	{"diff", "what differs between two files, addresses aside", (*job).diff, nil},
	{"stats", "where the bytes go, by kind and by unit", (*job).stats, []string{"top"}},
	{"convert", "decode, then encode again as --to says", (*job).convert, []string{"to", "from-dialect", "from-type-info"}},
}

// outputKind is a value of --to.
type outputKind string

const (
	toLog  outputKind = "log"
	toRaw  outputKind = "raw"
	toUnit outputKind = "unit"
)

type options struct {
	command       *command
	files         []string
	help, version bool

	names  []string
	input  source.Options
	output string
	color  *bool // nil for automatic

	bytes, stable, noWarnings bool
	pc, top                   int

	// What convert is to write. Zero and nil keep what the input has.
	to       outputKind
	dialect  codestream.Dialect
	typeInfo *bool
}

var (
	dialects = map[string]codestream.Dialect{"17": codestream.JDK17, "21": codestream.JDK17, "25": codestream.JDK25}
	switches = map[string]*bool{"on": new(true), "off": new(false)}
)

// A choice is a flag that takes one of some words, in any letter case.
type choice[T any] struct {
	into  *T
	words map[string]T
}

func (c choice[T]) String() string { return "" }
func (c choice[T]) Type() string   { return strings.Join(slices.Sorted(maps.Keys(c.words)), "|") }

func (c choice[T]) Set(word string) error {
	value, ok := c.words[strings.ToLower(word)]
	if !ok {
		return errors.New("want " + c.Type())
	}
	*c.into = value
	return nil
}

func choose[T any](flags *pflag.FlagSet, into *T, name string, words map[string]T, usage string) {
	flags.Var(choice[T]{into, words}, name, usage)
}

func (o *options) flagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("csdump", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	flags.StringArrayVarP(&o.names, "unit", "u", nil, "take only the units whose name contains `TEXT`; may be repeated")
	choose(flags, &o.dialect, "dialect", dialects, "the input's dialect; for convert, the output's")
	choose(flags, &o.typeInfo, "type-info", switches, "whether the input has type info; for convert, the output")
	flags.Func("target", "the `TARGET` of a log or raw stream: amd64, arm64, s390x or portable", func(name string) (err error) {
		o.input.Target, err = abi.ParseTarget(name)
		return err
	})
	choose(flags, &o.input.Container, "from", map[string]source.Container{"log": source.Log, "raw": source.Raw, "unit": source.UnitFile}, "what the input is")
	flags.StringVarP(&o.output, "output", "o", "", "write to `FILE`")
	choose(flags, &o.color, "color", map[string]*bool{"auto": nil, "always": new(true), "never": new(false)}, "when to use colour")
	flags.BoolVar(&o.bytes, "bytes", false, "list: show each instruction's bytes")
	flags.BoolVar(&o.stable, "stable", false, "list: leave out what changes from run to run, as golden files do")
	flags.IntVar(&o.pc, "pc", 0, "frame: a site's `PC` or a call's return address, such as 0x51 or 81")
	flags.BoolVar(&o.noWarnings, "no-warnings", false, "verify: show only errors")
	flags.IntVar(&o.top, "top", 20, "stats: show the `N` largest units; 0 for all")
	choose(flags, &o.to, "to", map[string]outputKind{"log": toLog, "raw": toRaw, "unit": toUnit}, "convert: what to write")
	choose(flags, &o.input.Dialect, "from-dialect", dialects, "convert: the input's dialect")
	choose(flags, &o.input.TypeInfo, "from-type-info", switches, "convert: whether the input has type info")
	flags.BoolVarP(&o.help, "help", "h", false, "show this help")
	flags.BoolVar(&o.version, "version", false, "show the version")
	return flags
}

func parseArgs(args []string) (*options, error) {
	o := &options{command: &commands[0]}
	flags := o.flagSet()
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	o.files = flags.Args()
	first := flags.Arg(0)
	if o.help = o.help || first == "help"; o.help || o.version {
		return o, nil
	}
	if i := slices.IndexFunc(commands, func(c command) bool { return c.name == first }); i >= 0 {
		o.command, o.files = &commands[i], o.files[1:]
	} else if _, err := os.Stat(first); err != nil && len(o.files) > 1 && !strings.ContainsAny(first, `./\-`) {
		return nil, fmt.Errorf("%q is neither a command nor a file", first)
	}
	for _, c := range commands {
		for _, name := range c.flags {
			if flags.Changed(name) && c.name != o.command.name {
				return nil, fmt.Errorf("--%s is a flag of csdump %s", name, c.name)
			}
		}
	}
	switch name := o.command.name; {
	case name == "frame" && !flags.Changed("pc"):
		return nil, errors.New("frame needs --pc")
	case name == "diff" && (len(o.files) != 2 || o.files[0] == stdinName && o.files[1] == stdinName):
		return nil, errors.New("diff needs two files, of which one may be -")
	case o.top < 0:
		return nil, errors.New("--top cannot be negative")
	case name == "convert" && o.to == "":
		return nil, errors.New("convert needs --to log, --to raw or --to unit")
	case name != "convert":
		o.input.Dialect, o.input.TypeInfo = o.dialect, o.typeInfo
	}
	if o.output == stdinName {
		o.output = ""
	}
	return o, o.checkOutput()
}

// checkOutput keeps an input from being emptied before it is read.
func (o *options) checkOutput() error {
	output, _ := os.Stat(o.output)
	for _, name := range o.files {
		if input, err := os.Stat(name); err == nil && output != nil && os.SameFile(input, output) {
			return fmt.Errorf("%s is both input and output", name)
		}
	}
	return nil
}

func help() string {
	var text strings.Builder
	text.WriteString(`csdump shows, checks, compares and converts HotSpot code streams.

Usage: csdump [COMMAND] [FLAGS] [FILE...]

A FILE is a unit file (.csu), a raw stream, or a JVM's output with the dumps of
-Djvmci.DumpSerializedCode or of a failed install; it may be gzipped. With no
FILE, or with -, csdump reads standard input. It works out the format from the
bytes, unless flags say otherwise.

Commands:
`)
	for _, c := range commands {
		fmt.Fprintf(&text, "  %-9s%s\n", c.name, c.summary)
	}
	const booleanHint = "[=true|false]"
	flags := strings.ReplaceAll(new(options).flagSet().FlagUsages(), booleanHint, strings.Repeat(" ", len(booleanHint)))
	text.WriteString("\nFlags:\n" + flags + `
Examples:
  java -Xbatch -Djvmci.DumpSerializedCode=Sum.sum Sum > jvm.log 2>&1
  csdump jvm.log
  csdump hex --unit Sum.sum jvm.log
  csdump frame --pc 0x51 --unit collatz units.csu
  csdump verify units.csu
  csdump diff before.log after.log
  csdump convert --to unit --dialect 25 -o units.csu jvm.log

Exit status: 0 fine; 1 bad input, an error or a difference found; 2 wrong usage.
`)
	return text.String()
}
