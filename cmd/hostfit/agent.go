package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"hostfit.dev/hostfit/agent"
	"hostfit.dev/hostfit/agent/kube"
	"hostfit.dev/hostfit/agent/server"
	"hostfit.dev/hostfit/cmd/hostfit/internal/render"
	"hostfit.dev/hostfit/hostpaths"
)

// shortestResync keeps a slip such as 60ms for 60s from spinning on every node.
const shortestResync = 100 * time.Millisecond

type agentFlags struct {
	options                     agent.Options
	cluster                     clusterFlags
	nfd                         nfdFlags
	topology                    topologyFlags
	root, listen, metricsListen string
	logLevel                    string
	prefixes                    []string
}

func agentCommand() *cobra.Command {
	var f agentFlags
	cmd := &cobra.Command{
		Use:   "agent",
		Short: "Run the loop for one node",
		Long: `Keep one Node's labels and taints, and its host's tuning, in line with the
hardware, the NodeRules and the TuningProfiles. This is what the DaemonSet runs.
Stopping it undoes nothing.`,
		Example: `  # As in the DaemonSet
  hostfit agent --root /host

  # Outside a pod, publishing labels and leaving the host alone
  hostfit agent --node-name worker-1 --kubeconfig admin.conf --labels-only`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.options.NodeName, "node-name", os.Getenv("NODE_NAME"), "this node's name (default: $NODE_NAME)")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:9753", "the address of the local endpoint: health, metrics, report and page")
	flags.StringVar(&f.metricsListen, "metrics-listen", "", "a further address that serves /metrics alone")
	flags.DurationVar(&f.options.Resync, "resync", time.Minute, "how often to read the hardware and the knobs when no event prompts it")
	flags.BoolVar(&f.options.LabelsOnly, "labels-only", false, "ignore TuningProfiles and write nothing to the host")
	flags.BoolVar(&f.options.Boot, "boot", false, "let profiles with bootPolicy Write or Reboot edit the boot loader and reboot the host")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error")
	rootFlag(cmd, &f.root)
	stateDirFlag(cmd, &f.options.StateDir)
	allowPrefixFlag(cmd, &f.prefixes)
	f.nfd.register(cmd)
	f.nfd.registerHandover(cmd)
	f.topology.registerAgent(cmd)
	f.cluster.register(cmd, installNamespace, "the namespace of the Leases")
	return cmd
}

func (f *agentFlags) run(cmd *cobra.Command) error {
	o := f.options
	o.Namespace, o.Policy, o.LogLevel = f.cluster.namespace, f.nfd.policy(f.prefixes), &slog.LevelVar{}
	switch {
	case o.NodeName == "":
		return errors.New("name the node with --node-name or NODE_NAME")
	case o.Resync < shortestResync:
		return fmt.Errorf("--resync must be at least %s", shortestResync)
	case o.LogLevel.UnmarshalText([]byte(f.logLevel)) != nil:
		return fmt.Errorf("--log-level %q is none of debug, info, warn and error", f.logLevel)
	}
	o.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: o.LogLevel}))
	klog.SetSlogLogger(o.Log)
	o.Monitor = server.New(versionText(), o.Resync)

	config, err := f.cluster.config()
	if err != nil {
		return err
	}
	counted := rest.CopyConfig(config)
	counted.Wrap(o.Monitor.WrapTransport)
	if err := kube.TolerateStartup(counted); err != nil {
		return err
	}
	if o.Client, err = kube.New(counted); err != nil {
		return err
	}
	if o.Root, err = hostpaths.Open(f.root); err != nil {
		return err
	}
	defer o.Root.Close()
	f.nfd.options.NodeName = o.NodeName
	if extension, err := f.nfd.extension(o.Root, o.Policy); err != nil {
		return err
	} else if extension != nil {
		o.Extension = extension
	}

	group, ctx := errgroup.WithContext(cmd.Context())
	f.topology.removeStale(ctx, cmd, o)
	if o.Topology, err = f.topology.start(ctx, o, config); err != nil {
		return err
	}
	if err := errors.Join(
		serve(ctx, group, "--listen", f.listen, o.Monitor.Handler(render.Page(versionText(), o.Topology.Object))),
		serve(ctx, group, "--metrics-listen", f.metricsListen, o.Monitor.MetricsHandler()),
	); err != nil {
		return err
	}
	o.Log.Info("starting", "version", versionText(), "node", o.NodeName)
	group.Go(func() error { return agent.Run(ctx, o) })
	return group.Wait()
}

// serve does nothing without an address.
func serve(ctx context.Context, group *errgroup.Group, flag, address string, handler http.Handler) error {
	if address == "" {
		return nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with %s", err, flag)
	}
	group.Go(func() error { return server.Serve(ctx, listener, handler) })
	return nil
}
