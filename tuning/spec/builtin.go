package spec

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"sigs.k8s.io/yaml"
)

// A built-in profile is frozen once released, so that an upgrade retunes nothing. A better one gets a new name.
//
//go:embed builtin/*.yaml
var builtinFiles embed.FS

// BuiltinProfile is a profile that ships with hostfit.
type BuiltinProfile struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Spec    Spec   `json:"spec"`
	// Source is the TuningProfile as written, with its comments.
	Source string `json:"-"`
}

func builtinPath(name string) string { return "builtin/" + name + ".yaml" }

// IsBuiltin reports whether a built-in profile has that name.
func IsBuiltin(name string) bool {
	_, err := fs.Stat(builtinFiles, builtinPath(name))
	return err == nil
}

// Builtin returns the built-in profile of that name.
func Builtin(name string) (BuiltinProfile, bool) {
	source, err := builtinFiles.ReadFile(builtinPath(name))
	if err != nil {
		return BuiltinProfile{}, false
	}
	var object struct {
		Metadata struct {
			Annotations map[string]string `json:"annotations"`
		} `json:"metadata"`
		Spec Spec `json:"spec"`
	}
	if err := yaml.Unmarshal(source, &object); err != nil {
		panic(fmt.Sprintf("built-in profile %s: %v", name, err))
	}
	summary := object.Metadata.Annotations["kubernetes.io/description"]
	return BuiltinProfile{Name: name, Summary: summary, Spec: object.Spec, Source: string(source)}, true
}

// Builtins returns every built-in profile, by name.
func Builtins() []BuiltinProfile {
	files, _ := builtinFiles.ReadDir("builtin") // The compiler has checked that the folder is there.
	all := make([]BuiltinProfile, len(files))
	for i, file := range files {
		all[i], _ = Builtin(strings.TrimSuffix(file.Name(), ".yaml"))
	}
	return all
}
