package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jitkit/jitkit/abi"
	"github.com/jitkit/jitkit/examples/minijvm/captured"
	"github.com/jitkit/jitkit/examples/minijvm/jvm"
	"github.com/jitkit/jitkit/examples/minijvm/program"
	"github.com/jitkit/jitkit/guest"
)

func (c *command) run(out io.Writer) (err error) {
	p, err := c.load()
	switch {
	case err != nil:
		return err
	case c.list:
		return list(p, out)
	case c.cases == "" && c.resume == "" && len(c.call) == 0:
		return demo(p, c.options, out)
	}
	cases, err := c.casesToRun(p)
	if err != nil {
		return err
	}
	vm, err := jvm.New(p, c.options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, vm.Close()) }()

	if c.resume != "" {
		if err := restore(vm, c.resume); err != nil {
			return err
		}
		return c.finish(vm, out)
	}
	for i, call := range cases {
		if err = start(vm, p, call); err == nil {
			err = c.finish(vm, out)
		}
		if err != nil {
			return fmt.Errorf("case %d, %s: %w", i+1, call.Entry, err)
		}
	}
	return nil
}

func (c *command) load() (*program.Program, error) {
	if c.dir == "" {
		return captured.Load(abi.Host(), c.narrow)
	}
	p, err := program.Load(os.DirFS(c.dir), ".")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.dir, err)
	}
	return p, nil
}

func (c *command) casesToRun(p *program.Program) ([]program.Case, error) {
	if len(c.call) > 0 {
		call, err := parseCall(p, c.call[0], c.call[1:])
		return []program.Case{call}, err
	}
	if c.cases == "" {
		return nil, nil
	}
	f, err := os.Open(c.cases)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	cases, err := program.ReadCases(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.cases, err)
	}
	if c.save != "" && len(cases) != 1 {
		return nil, usagef("--save takes one case, and %s has %d", c.cases, len(cases))
	}
	return cases, nil
}

// parseCall reads a method's arguments as Java writes numbers.
func parseCall(p *program.Program, name string, words []string) (call program.Case, _ error) {
	m, err := p.Entry(name)
	if err != nil {
		return call, usagef("%w: see --list", err)
	}
	if call.Entry = m.Key; len(words) != len(m.Signature.Params) {
		return call, usagef("%s takes %d arguments, not %d (flags go before it)", m.Key, len(m.Signature.Params), len(words))
	}
	for i, k := range m.Signature.Params {
		n, notInteger := strconv.ParseInt(words[i], 10, 8*k.Size())
		x, notNumber := strconv.ParseFloat(words[i], 8*k.Size())
		var v guest.Value
		switch {
		case k == abi.Float && notNumber == nil:
			v = guest.Float(float32(x))
		case k == abi.Double && notNumber == nil:
			v = guest.Double(x)
		case (k == abi.Int || k == abi.Long) && notInteger == nil:
			v = guest.Of(k, uint64(n))
		default:
			return call, usagef("argument %d of %s must be of kind %v, not %q", i+1, m.Key, k, words[i])
		}
		call.Args = append(call.Args, program.Scalar(v))
	}
	return call, nil
}

func list(p *program.Program, out io.Writer) error {
	cases, err := p.Cases()
	for _, c := range cases {
		name, _, _ := strings.Cut(strings.TrimPrefix(c.Entry, "programs."), "(")
		for _, v := range c.Arguments() {
			_, number, _ := strings.Cut(v.String(), " ")
			name += " " + number
		}
		fmt.Fprintln(out, name)
	}
	return err
}

func start(vm *jvm.VM, p *program.Program, call program.Case) error {
	m, err := p.Entry(call.Entry)
	if err != nil {
		return err
	}
	if err := vm.Reset(); err != nil {
		return err
	}
	return vm.Start(m, call.Arguments()...)
}

// finish runs the call to its end, or to the yield at which it is saved, and prints its line.
func (c *command) finish(vm *jvm.VM, out io.Writer) error {
	var line struct {
		Saved string `json:"saved,omitempty"`
		jvm.Report
	}
	for yields := 1; line.Saved == ""; yields++ {
		suspended, err := vm.Resume()
		if err != nil {
			return err
		} else if !suspended {
			break
		}
		if c.save != "" && yields == c.saveAt {
			if err := replaceFile(c.save, vm.Save); err != nil {
				return fmt.Errorf("writing %s: %w", c.save, err)
			}
			line.Saved = c.save
		}
	}
	line.Report = vm.Report()
	return json.NewEncoder(out).Encode(line)
}

func restore(vm *jvm.VM, name string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := vm.Restore(f); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// replaceFile leaves the earlier file whole unless all of the new one is on disk.
func replaceFile(name string, write func(io.Writer) error) error {
	f, err := os.CreateTemp(filepath.Dir(name), filepath.Base(name)+".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name()) // gone already if it is renamed
	if err := errors.Join(write(f), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), name)
}
