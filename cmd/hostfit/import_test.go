package main

import (
	"strings"
	"testing"
)

func TestStrictImportPrintsNoProfileIfAnythingIsLost(t *testing.T) {
	const profile = "[sysctl]\nvm.swappiness=${level}\n[script]\nscript=tune.sh\n"
	for _, strict := range []string{"--strict=false", "--strict"} {
		var stdout, stderr strings.Builder
		cmd := rootCommand()
		cmd.SetArgs([]string{"import", "-", "--var", "level=7", strict})
		cmd.SetIn(strings.NewReader(profile))
		cmd.SetOut(&stdout)
		cmd.SetErr(&stderr)
		err := cmd.Execute()
		if want := "Not imported: standard input:4: [script] script: hostfit runs no scripts\n"; stderr.String() != want {
			t.Errorf("%s: standard error has %q, want %q", strict, &stderr, want)
		}
		if printed := strings.Contains(stdout.String(), "-vm.swappiness: 7\n"); printed != (strict != "--strict") || printed != (err == nil) {
			t.Errorf("%s: got %v and %q", strict, err, &stdout)
		}
	}
}
