package program_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jitkit/jitkit/codestream"
	"github.com/jitkit/jitkit/examples/minijvm/program"
)

// plain returns a captured folder with its files not compressed.
func plain(t *testing.T) fstest.MapFS {
	files := fstest.MapFS{}
	for _, name := range []string{"vm.json", "program.json", "units-25.jsonl"} {
		compressed, err := os.ReadFile("../captured/wide/" + name + ".gz")
		if err != nil {
			t.Fatal(err)
		}
		r, err := gzip.NewReader(bytes.NewReader(compressed))
		if err != nil {
			t.Fatal(err)
		}
		files[name] = new(fstest.MapFile)
		if files[name].Data, err = io.ReadAll(r); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func TestLoadSaysWhatIsWrong(t *testing.T) {
	const fib = `"GgWiAAcapwAQGgRkuAABGgVkuAABYKw="`
	files := plain(t)
	for _, test := range []struct{ file, old, new, want string }{
		{"vm.json", `"tlabTop": 264`, `"tlabTop": 9000`, "vm.json: an offset is missing or out of range"},
		{"vm.json", `"oopBase": "0x0"`, `"oopBase": "0x8"`, "compression with a base"},
		{"program.json", `"super":null`, `"super":"programs.Gone"`, `class "programs.Gone" is missing`},
		{"program.json", `"super":null`, `"super":"java.io.Serializable"`, "is its own supertype"},
		{"program.json", `"kind":"long"`, `"kind":"quad"`, `unknown kind "quad"`},
		{"program.json", fib, `"/w=="`, "fib(I)I: bci 0: unknown opcode 255"},
		{"program.json", fib, `"EQA="`, "bci 0: the bytecode is cut short"},
		{"program.json", fib, `"Gg=="`, "no instruction at bci 1"},
		{"program.json", fib, `"GmCs"`, "bci 1: the operands"},
		{"units-25.jsonl", `"id":"programs.Arith.`, `"id":"programs.Gone.`, `units-25.jsonl: line 1: program.json has no method "programs.Gone.`},
	} {
		whole := files[test.file]
		files[test.file] = &fstest.MapFile{Data: bytes.Replace(whole.Data, []byte(test.old), []byte(test.new), 1)}
		p, err := program.Load(files, ".")
		if err == nil {
			_, err = p.Units(codestream.JDK25)
		}
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("with %s for %s: got %v, want %q", test.new, test.old, err, test.want)
		}
		files[test.file] = whole
	}
}
