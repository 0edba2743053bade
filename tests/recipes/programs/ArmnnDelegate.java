package com.arm.armnn.delegate;

/** The class that Arm NN's JNI code is written for. */
public class ArmnnDelegate {
    private static native long createDelegate(String[] keys, String[] values);

    private static native void deleteDelegate(long delegate);

    public static void main(String[] arguments) {
        System.load(arguments[0]);
        long delegate = createDelegate(new String[] {"backends"}, new String[] {"CpuRef"});
        System.out.println(delegate == 0 ? "none" : "created");
        deleteDelegate(delegate);
    }
}
