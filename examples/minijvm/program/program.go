// Package program reads a folder that tools/hotspot has captured: the classes
// and bytecode of some Java programs, Graal's code for them, and test cases.
package program

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/jitkit/jitkit/codestream"
)

// Program is a captured folder. It does not change, so many VMs can share it.
type Program struct {
	Layout Layout
	// Classes are in the order of their Index.
	Classes []*Class
	Methods map[string]*Method

	files   fs.FS
	dir     string
	classes map[string]*Class
	units   map[codestream.Dialect]func() (*Units, error)
}

// Load reads the folder dir. Each of its files may be compressed, as NAME.gz.
func Load(files fs.FS, dir string) (*Program, error) {
	p := &Program{files: files, dir: dir, classes: map[string]*Class{}, Methods: map[string]*Method{}}
	p.Layout.Class = jdk17Class
	var described struct {
		Methods map[string]*methodJSON
		Klasses map[string]*classJSON
	}
	if err := p.readJSON("vm.json", &p.Layout); err != nil {
		return nil, err
	}
	if err := p.Layout.check(); err != nil {
		return nil, fmt.Errorf("vm.json: %w", err)
	}
	if err := p.readJSON("program.json", &described); err != nil {
		return nil, err
	}
	if err := p.link(described.Klasses, described.Methods); err != nil {
		return nil, fmt.Errorf("program.json: %w", err)
	}
	p.units = map[codestream.Dialect]func() (*Units, error){}
	for _, dialect := range []codestream.Dialect{codestream.JDK17, codestream.JDK25} {
		p.units[dialect] = sync.OnceValues(func() (*Units, error) { return p.readUnits(dialect) })
	}
	return p, nil
}

func (p *Program) link(classes map[string]*classJSON, methods map[string]*methodJSON) error {
	if err := p.addClasses(classes); err != nil {
		return err
	}
	keys := slices.Sorted(maps.Keys(methods))
	for _, key := range keys {
		if err := p.addMethod(key, methods[key]); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	for _, key := range keys {
		if err := p.addCode(p.Methods[key], methods[key]); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

// Class returns the class with the given name, or nil.
func (p *Program) Class(name string) *Class { return p.classes[name] }

// Entry returns the static method with the given key. The key's package and
// descriptor may be left out, if that leaves one method.
func (p *Program) Entry(name string) (*Method, error) {
	var matches []string
	for key, m := range p.Methods {
		plain, _, _ := strings.Cut(key, "(")
		if m.Static && (key == name || strings.HasSuffix("."+plain, "."+name)) {
			matches = append(matches, key)
		}
	}
	switch slices.Sort(matches); len(matches) {
	case 0:
		return nil, fmt.Errorf("there is no static method %q", name)
	case 1:
		return p.Methods[matches[0]], nil
	}
	return nil, fmt.Errorf("%q may be %s", name, strings.Join(matches, " or "))
}
