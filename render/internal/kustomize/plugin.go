package kustomize

import (
	"encoding/json"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/speclint/speclint/internal/yamlfile"
)

// A pluginEntry is an entry of generators, transformers or validators.
type pluginEntry struct {
	role role
	at   place
	// dir is set if the entry is a kustomization, whose objects are the configurations. Otherwise they are in plugins.
	dir     reference
	plugins []plugin
}

// A plugin is the checked configuration of one of kustomize's built-in plugins.
type plugin struct {
	config string
	steps  []step
}

func (k *Kustomization) readPlugins() {
	for _, list := range []struct {
		role    role
		entries []string
	}{{generatorRole, k.spec.Generators}, {transformerRole, k.spec.Transformers}, {validatorRole, k.spec.Validators}} {
		for i, text := range list.entries {
			entry := pluginEntry{role: list.role, at: k.at(list.role.noun + "s").index(i)}
			var configs []yamlfile.Document
			if isInline(text) {
				configs = k.inlineYAML(&text, entry.at)
			} else if ref, ok := k.resolve(text, entry.at, list.role); ref.isDir {
				entry.dir = ref
			} else if ok {
				configs, _ = k.parse(ref.path)
			}
			entry.plugins = k.checkPlugins(configs, list.role)
			k.plugins = append(k.plugins, entry)
		}
	}
}

// isInline tells YAML from a path, in the fields that take either.
func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.HasPrefix(entry, "{")
}

// pluginFiles has every field of a built-in plugin's configuration that names a file or holds YAML.
type pluginFiles struct {
	types.KvPairSources
	Path           string                      `json:"path,omitempty"`
	Paths          []types.PatchStrategicMerge `json:"paths,omitempty"`
	Patch          string                      `json:"patch,omitempty"`
	Patches        string                      `json:"patches,omitempty"`
	JSONOp         string                      `json:"jsonOp,omitempty"`
	Replacements   []types.ReplacementField    `json:"replacements,omitempty"`
	TargetFilePath string                      `json:"targetFilePath,omitempty"`
}

func isPluginFileKey(key string) bool {
	for name := range strings.FieldsSeq("literals files envs env path paths patch patches jsonOp replacements targetFilePath") {
		if strings.EqualFold(key, name) {
			return true
		}
	}
	return false
}

// checkPlugins returns the configurations that are of built-in plugins, with their paths served.
func (r *references) checkPlugins(configs []yamlfile.Document, role role) []plugin {
	var plugins []plugin
	for _, config := range configs {
		at, kind := place{document: config}, yamlfile.String(config.Root, "kind")
		switch {
		case kind == "" || strings.HasSuffix(kind, "List"):
			r.log.Fail(at.span(), "a %s must be one object with a kind", role.noun)
		case yamlfile.String(config.Root, "apiVersion") != konfig.BuiltinPluginApiVersion:
			r.leaveOut(at.field("kind").span(), role, "the %s %s is a plugin, and speclint runs no other program", role.noun, kind)
		case kind == "HelmChartInflationGenerator":
			r.addInflatedChart(at)
		default:
			plugins = append(plugins, r.checkBuiltin(at, kind))
		}
	}
	return plugins
}

func (r *references) checkBuiltin(at place, kind string) plugin {
	var files pluginFiles
	if err := json.Unmarshal(yamlfile.AppendJSON(nil, at.node()), &files); err != nil {
		r.log.Fail(at.span(), "cannot read this %s: %v", kind, err)
	}
	var target *types.Selector
	at.field("target").decode(&target)
	steps := append(r.mergePatchList(files.Paths, at.field("paths")), r.replacementSteps(files.Replacements, at.field("replacements"))...)
	if files.Path != "" {
		steps = append(steps, patchSteps(r.yamlFile(&files.Path, at.field("path")), target)...)
	}
	for _, inline := range []struct {
		key  string
		text *string
	}{{"patch", &files.Patch}, {"patches", &files.Patches}, {"jsonOp", &files.JSONOp}} {
		if *inline.text != "" {
			steps = append(steps, patchSteps(r.inlineYAML(inline.text, at.field(inline.key)), target)...)
		}
	}
	if files.TargetFilePath != "" {
		r.yamlFile(&files.TargetFilePath, at.field("targetFilePath"))
	}
	r.generatorFiles(&files.KvPairSources, at)

	// The plugins take a key in any case, so no form of these keys may pass but the checked one.
	config, _ := yamlfile.NodeOf(files) // it was read from JSON
	for key, value := range yamlfile.Fields(at.node()) {
		if !isPluginFileKey(key.Value) {
			config.Content = append(config.Content, key, value)
		}
	}
	return plugin{config: yamlfile.Format(config), steps: append(steps, builtinSteps(at, kind)...)}
}
