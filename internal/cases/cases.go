// Package cases reads the scheduling cases of testdata/cases, for the tests that play them.
package cases

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Case is a cluster, manifests, and what is expected of them, each as YAML.
type Case struct {
	Name                   string
	Inventory, App, Expect string
}

// Written returns the cases that have a folder in dir.
func Written(dir string) ([]Case, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*", "expect.yaml"))
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("%s has no cases", dir)
	}
	all := make([]Case, len(paths))
	for i, path := range paths {
		c, folder := &all[i], filepath.Dir(path)
		c.Name = filepath.Base(folder)
		for name, into := range map[string]*string{"inventory.yaml": &c.Inventory, "app.yaml": &c.App, "expect.yaml": &c.Expect} {
			text, err := os.ReadFile(filepath.Join(folder, name))
			if err != nil {
				return nil, err
			}
			*into = string(text)
		}
	}
	return all, nil
}

// Karpenter returns the cases in dir whose nodes are launched by Karpenter.
func Karpenter(dir string) ([]Case, error) { return Written(filepath.Join(dir, "karpenter")) }

// Generated returns the cases of generated.jsonl in dir. Each of their documents is a line of JSON.
func Generated(dir string) ([]Case, error) {
	path := filepath.Join(dir, "generated.jsonl")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var all []Case
	for line := range strings.Lines(string(text)) {
		var c struct {
			Name              string
			Inventory, Expect json.RawMessage
			App               []json.RawMessage
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(all)+1, err)
		}
		documents := make([]string, len(c.App))
		for i, object := range c.App {
			documents[i] = string(object) + "\n"
		}
		all = append(all, Case{c.Name, string(c.Inventory), strings.Join(documents, "---\n"), string(c.Expect)})
	}
	return all, nil
}
