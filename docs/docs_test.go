// Package docs holds the manual, and the tests that keep it true.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var project = os.DirFS("..")

// read returns the project's files with the given extension, by name.
func read(t *testing.T, extension string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(project, ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && path.Ext(name) == extension {
			var text []byte
			text, err = fs.ReadFile(project, name)
			files[name] = string(text)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d %s files: %v", len(files), extension, err)
	}
	return files
}

func words(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestGoCodeInDocsIsFromTestedFiles(t *testing.T) {
	var sources []string
	for _, text := range read(t, ".go") {
		sources = append(sources, words(text))
	}
	for name, text := range read(t, ".md") {
		for _, block := range regexp.MustCompile("(?s)```go\r?\n(.*?)```").FindAllStringSubmatch(text, -1) {
			if code := words(block[1]); !slices.ContainsFunc(sources, func(source string) bool { return strings.Contains(source, code) }) {
				t.Errorf("%s has code that is in no Go file:\n%s", name, block[1])
			}
		}
	}
}

func TestLinksLeadToFiles(t *testing.T) {
	for name, text := range read(t, ".md") {
		prose := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(text, "")
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(prose, -1) {
			if _, err := fs.Stat(project, path.Join(path.Dir(name), link[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestNoCgoAndNoLinkname(t *testing.T) {
	forbidden := regexp.MustCompile(`(?m)^//go:linkname|^(import )?\s*"C"$`)
	for name, text := range read(t, ".go") {
		if found := forbidden.FindString(text); found != "" {
			t.Errorf("%s has %s", name, found)
		}
	}
}
