#error Nobody asked for this.
