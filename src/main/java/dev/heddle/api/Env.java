package dev.heddle.api;

/** The variables that Heddle puts in a container's environment, and those that its clients read. */
public final class Env {
    public static final String APP_ID = "HEDDLE_APP_ID";
    public static final String CONTAINER_ID = "HEDDLE_CONTAINER_ID";
    public static final String NODE_ID = "HEDDLE_NODE_ID";
    /** The server's URLs, separated by commas. Set by the agent, which knows how its node reaches them. */
    public static final String SERVER = "HEDDLE_SERVER";

    /** A PEM file of the authorities that sign the server's and the agents' certificates, if the agent has one. */
    public static final String CA_FILE = "HEDDLE_CA_FILE";

    public static final String ATTEMPT_ID = "HEDDLE_ATTEMPT_ID";
    public static final String ATTEMPT_TOKEN = "HEDDLE_ATTEMPT_TOKEN";

    public static final String TASK_NAME = "HEDDLE_TASK_NAME";
    public static final String TASK_INDEX = "HEDDLE_TASK_INDEX";
    public static final String TASK_COUNT = "HEDDLE_TASK_COUNT";
    /** Set for the tasks of a service, whose logs their node sends to the server as they grow. */
    public static final String SERVICE = "HEDDLE_SERVICE";
    /** Counts from 1. */
    public static final String TASK_TRY = "HEDDLE_TASK_TRY";
    /** The hosts of a gang's tasks by index, separated by commas. */
    public static final String PEERS = "HEDDLE_PEERS";

    public static final String GANG_PORT = "HEDDLE_GANG_PORT";

    /** With the name of one of the launch's {@code ports} in capitals, the number that the node chose for it. */
    public static final String PORT_PREFIX = "HEDDLE_PORT_";

    /** On a node with GPUs, the container's devices as CUDA counts them, separated by commas. */
    public static final String GPUS = "CUDA_VISIBLE_DEVICES";

    /** On a node with GPUs, the ids under which the node offers the container's devices, separated by commas. */
    public static final String GPU_IDS = "HEDDLE_GPU_IDS";
    /** A folder whose files are served as the container's logs. */
    public static final String LOG_DIR = "HEDDLE_LOG_DIR";

    /** A folder that the application's containers on one node share, until the application ends. */
    public static final String APP_DIR = "HEDDLE_APP_DIR";

    /** The launch's {@code cwd}, if it has one. */
    public static final String CWD = "HEDDLE_CWD";

    /** For a launch with a {@code cwd}, the container's own folder, which has its files and its outputs. */
    public static final String WORK_DIR = "HEDDLE_WORK_DIR";

    /** The file that holds the launch's {@code credentials}, if it has any. */
    public static final String CREDENTIALS_FILE = "HEDDLE_CREDENTIALS_FILE";

    /** Who submitted the application. Set for a fetcher, whose account may be one that many users share. */
    public static final String SUBMITTER = "HEDDLE_SUBMITTER";

    /** For a fetcher of one of YARN's local resources: its time of modification in ms, a hyphen, and its size. */
    public static final String YARN_TIMESTAMP = "HEDDLE_YARN_TIMESTAMP";

    /** The bearer token that a client sends. */
    public static final String TOKEN = "HEDDLE_TOKEN";
    /** The name under which the command line calls while authentication is off. */
    public static final String USER = "HEDDLE_USER";
    /** That user's groups, separated by commas. */
    public static final String GROUPS = "HEDDLE_GROUPS";
    /** If set, the command line's errors come with a stack trace. */
    public static final String DEBUG = "HEDDLE_DEBUG";

    private Env() {}
}
