// The program of a thread. Importing a module declares its tasks.
import "./collaboration/engine/draft/differences";
import "./collaboration/engine/draft/outline";
import "./collaboration/engine/snapshot/quotation";
import "./collaboration/engine/text";
import "./collaboration/engine/writing/checks";
import "./repository/files/search";
import "./repository/testing/output-facts";
import "./repository/testing/results";
import "./surfaces/mattermost/text/split";
import { serveTasks } from "./host/threads";

serveTasks();
