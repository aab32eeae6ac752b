package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"hostfit.dev/hostfit/hostpaths/fakehost"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/script")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"hostfit": guardedMain, "kubectl-hostfit": guardedMain})
}

// guardedMain keeps a slip in a script from tuning the machine that runs the tests.
func guardedMain() {
	if len(os.Args) > 1 && slices.Contains([]string{"apply", "revert", "agent"}, os.Args[1]) && !slices.Contains(os.Args, "--root") {
		fmt.Fprintln(os.Stderr, "a script must give --root to", os.Args[1])
		os.Exit(3)
	}
	main()
}

// TestScripts runs the program as a user does, on made-up hosts.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		UpdateScripts:       *update,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"fakehost": writeHost,
			"exits":    exits,
			"terminal": onTerminal,
			"put":      put,
		},
	})
}

// writeHost is `fakehost small|two-socket|gpu DIR`.
func writeHost(ts *testscript.TestScript, _ bool, args []string) {
	hosts := map[string]func() fakehost.Host{"small": fakehost.Small, "two-socket": fakehost.TwoSocket, "gpu": fakehost.GPU}
	ts.Check(hosts[args[0]]().Write(ts.MkAbs(args[1])))
}

// exits is `exits CODE COMMAND...`, since `! exec` cannot tell 1 from 2.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	checkExitCode(ts, ts.Exec(args[1], args[2:]...), args[0])
}

// onTerminal is `terminal CODE COMMAND...`, which is `exits` on a pseudo-terminal. What that shows becomes stdout.
// testscript's own ttyout closes the terminal without reading it to the end, and so loses output on a busy machine.
func onTerminal(ts *testscript.TestScript, _ bool, args []string) {
	command := exec.CommandContext(context.Background(), args[1], args[2:]...)
	command.Dir = ts.MkAbs(".")
	for _, name := range []string{"HOME", "TERM", "NO_COLOR"} {
		command.Env = append(command.Env, name+"="+ts.Getenv(name))
	}
	terminal, err := pty.Start(command)
	ts.Check(err)
	defer terminal.Close()
	// Linux ends a terminal's output with EIO, once the command has closed it.
	if _, err := io.Copy(ts.Stdout(), terminal); !errors.Is(err, syscall.EIO) {
		ts.Check(err)
	}
	checkExitCode(ts, command.Wait(), args[0])
}

func checkExitCode(ts *testscript.TestScript, err error, want string) {
	code := 0
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != want {
		ts.Fatalf("the exit code is %d, want %s", code, want)
	}
}

// put is `put FILE TEXT`, with Go's escapes in the text.
func put(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + args[1] + `\n"`)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}

func TestTheManualListsEveryCommand(t *testing.T) {
	manual, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range rootCommand().Commands() {
		if !strings.Contains(string(manual), "\n| `"+command.Name()) {
			t.Errorf("the table of commands lacks %s", command.Name())
		}
	}
}

func TestEveryCommandHasShortHelpAndExamplesThatParse(t *testing.T) {
	root := rootCommand()
	for _, command := range append(root.Commands(), root) {
		if len(command.Short) == 0 || len(command.Short) > 64 {
			t.Errorf("the summary of %s has %d characters, and must fit one line of --help", command.Name(), len(command.Short))
		}
		if !strings.Contains(command.Example, command.CommandPath()) {
			t.Errorf("%s has no example", command.Name())
		}
		for line := range strings.Lines(command.Example) {
			_, call, found := strings.Cut(line, "hostfit ")
			if !found || strings.Contains(line, "#") || strings.Contains(line, "kubectl exec") {
				continue
			}
			call = call[:strings.IndexAny(call+"\n", "|&\n")]
			named, args, err := rootCommand().Find(strings.Fields(call))
			if err == nil {
				err = named.ParseFlags(args)
			}
			if err != nil {
				t.Errorf("the example %q: %v", line, err)
			}
		}
	}
}
