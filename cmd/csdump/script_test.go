package main

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/fixtures"
)

var update = flag.Bool("update", false, "rewrite the expected output in scripts")

// TestScripts runs csdump within the test's process, since an emulator or a
// WebAssembly host may be unable to start another.
func TestScripts(t *testing.T) {
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join(testdata, "script"),
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			return os.CopyFS(env.WorkDir, os.DirFS(filepath.Join(testdata, "logs")))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"csdump": csdumpCommand, "sample": sampleCommand, "replace": replaceCommand, "cat": catCommand,
		},
	})
}

// inFolder guards the process's working folder.
var inFolder sync.Mutex

// csdumpCommand is "csdump [status=N] [<FILE] ARGS...". The status must be N, or else 0.
func csdumpCommand(ts *testscript.TestScript, _ bool, args []string) {
	want, stdin := 0, ""
	if len(args) > 0 && strings.HasPrefix(args[0], "status=") {
		want, _ = strconv.Atoi(strings.TrimPrefix(args[0], "status="))
		args = args[1:]
	}
	if len(args) > 0 && strings.HasPrefix(args[0], "<") {
		stdin, args = ts.ReadFile(args[0][1:]), args[1:]
	}
	inFolder.Lock()
	defer inFolder.Unlock()
	home, err := os.Getwd()
	ts.Check(err)
	ts.Check(os.Chdir(ts.MkAbs(".")))
	defer func() { ts.Check(os.Chdir(home)) }()
	if status := run(args, strings.NewReader(stdin), ts.Stdout(), ts.Stderr()); status != want {
		ts.Fatalf("exit status %d, want %d", status, want)
	}
}

// sampleCommand is "sample FILE SET NAME...". It writes a unit file.
func sampleCommand(ts *testscript.TestScript, _ bool, args []string) {
	var file bytes.Buffer
	for _, name := range args[2:] {
		u, err := fixtures.Sample(args[1], name)
		ts.Check(err)
		ts.Check(codestream.WriteUnits(&file, u))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), file.Bytes(), 0o666))
}

// replaceCommand is "replace FROM TO OLD NEW". It copies a file with the first OLD changed.
func replaceCommand(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[2]) {
		ts.Fatalf("%s has no %q", args[0], args[2])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(strings.Replace(text, args[2], args[3], 1)), 0o666))
}

// catCommand is "cat TO FROM...".
func catCommand(ts *testscript.TestScript, _ bool, args []string) {
	var all []byte
	for _, name := range args[1:] {
		all = append(all, ts.ReadFile(name)...)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), all, 0o666))
}
