package discover

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/manifest"
)

// environmentDirs are the directories of a chart that hold a values file for each environment.
func environmentDirs() []string { return []string{"values", "env", "envs", "environments"} }

// valuesName matches values-NAME, values.NAME, NAME-values and the like, with the name in one of its groups.
var valuesName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:values[-._](.+)|(.+)[-._]values)$`) })

// EnvironmentOf returns NAME for a chart's values-NAME.yaml, values/NAME.yaml, envs/NAME/values.yaml and the like.
// It returns "" for any other path. The file need not exist.
func EnvironmentOf(chart, file string) string {
	relative, err := filepath.Rel(chart, file)
	extension := strings.ToLower(filepath.Ext(file))
	if err != nil || extension != ".yaml" && extension != ".yml" {
		return ""
	}
	elements := strings.Split(filepath.ToSlash(relative[:len(relative)-len(extension)]), "/")
	name := elements[len(elements)-1]
	match := valuesName().FindStringSubmatch(name)
	inDir := len(elements) > 1 && slices.Contains(environmentDirs(), elements[0])
	switch {
	case inDir && len(elements) == 3 && name == "values":
		name = elements[1]
	case match != nil && (len(elements) == 1 || inDir && len(elements) == 2):
		name = match[1] + match[2]
	case !inDir || len(elements) != 2 || name == "values":
		return ""
	}
	if isSample(name) || strings.HasPrefix(name, ".") {
		return ""
	}
	return name
}

// isSample reports whether a file's name says that its values are not to be used as they are.
func isSample(name string) bool {
	return slices.ContainsFunc([]string{"schema", "example", "sample", "template", "tmpl"}, func(word string) bool {
		return strings.Contains(name, word)
	})
}

// LooksLikeValues reports whether a file has the name of a values file.
func LooksLikeValues(file string) bool {
	extension := strings.ToLower(filepath.Ext(file))
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	isNamed := name == "values" || valuesName().MatchString(name) || filepath.Base(filepath.Dir(file)) == "values"
	return isNamed && !isSample(name) && (extension == ".yaml" || extension == ".yml")
}

// IsValuesVariant reports whether a file in a chart holds values that count only when they are asked for.
func IsValuesVariant(chart, file string) bool {
	return EnvironmentOf(chart, file) != "" || firstName(chart, file) == "ci" && IsManifestName(file)
}

// environmentSources returns a chart with each of its environment files.
func (f *Finder) environmentSources(chart string) []Source {
	var sources []Source
	var visit func(dir string, depth int)
	visit = func(dir string, depth int) {
		entries, _ := os.ReadDir(dir) // the walk reports a directory that cannot be listed
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if entry.IsDir() && (depth == 1 || depth == 0 && slices.Contains(environmentDirs(), entry.Name())) {
				visit(path, depth+1)
			} else if entry.Type().IsRegular() && f.isEnvironmentFile(chart, path) {
				sources = append(sources, Source{Kind: manifest.Chart, Path: chart, Values: path, ValuesFor: f.environmentOf(chart, path)})
			}
		}
	}
	if f.Environments {
		visit(chart, 0)
	}
	return sources
}

// environmentOf is EnvironmentOf for a file that exists. It also takes prod.yaml beside Chart.yaml, if that sets the chart's values.
func (f *Finder) environmentOf(chart, file string) string {
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	if mayBeValues(chart, file) && !strings.Contains(name, "values") && !isSample(name) && f.isExtraValues(chart, file) {
		return name
	}
	return EnvironmentOf(chart, file)
}

// isEnvironmentFile reports whether a file is one of a chart's environment files, and holds values that can be used as they are.
func (f *Finder) isEnvironmentFile(chart, file string) bool {
	if !f.Environments || f.environmentOf(chart, file) == "" || f.excluded.Has(file) || f.tree.Ignored(file, false) ||
		slices.Contains(f.excluded.inputs, file) {
		return false
	}
	text := f.text(file)
	isEncrypted := strings.Contains("\n"+text, "\nsops:")
	isTemplate := strings.Contains(text, "{{") && len(f.topKeys(file)) == 0
	return !isEncrypted && !isTemplate && !f.holdsObject(file) && !f.isReadByTemplate(chart, file)
}

// isReadByTemplate reports whether a template reads a file with .Files.Get, as a chart does that hands values on to another.
func (f *Finder) isReadByTemplate(chart, file string) bool {
	// Nearly every environment file is named in another way, and is not worth reading the templates for.
	if strings.HasPrefix(filepath.Base(file), "values") {
		return false
	}
	call := ".Files.Get " + strconv.Quote(repo.Relative(chart, file))
	entries, _ := os.ReadDir(filepath.Join(chart, "templates"))
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return strings.Contains(f.text(filepath.Join(chart, "templates", entry.Name())), call)
	})
}

// A Dependency is an entry of a chart's dependencies.
type Dependency struct {
	Name, Version string
	// Dir is set for a file:// dependency that exists.
	Dir string
}

// Dependencies returns a chart's dependencies, less those that it vendors under their own names.
func (f *Finder) Dependencies(chart string) []Dependency {
	return slices.DeleteFunc(f.readChart(chart).listed, func(d Dependency) bool {
		return d.Dir == "" && isChart(filepath.Join(chart, "charts", d.Name))
	})
}
